"""A whole night by keyboard: a host, the big screen and three guests. Only the first admin needs a shell."""

import re
import shlex
import subprocess
import unittest

from browsing import PHONE, ShowTest
from serving import PASSWORD, Server, eventually
from windows import ChromiumWindow, WebKitWindow, virtual_display

LAPTOP = {"width": 1366, "height": 860}
TELEVISION = {"width": 1280, "height": 720}


def html(word):
    """A text that is markup, unless it is shown as it was typed."""
    return f"<u>{word}</u><img src=x onerror=alert(1)>&amp;"


class Night:
    """The story, for any engine. A test case gives it `server` and `window(size)`."""

    def test_a_whole_night(self):
        self.make_the_first_admin()
        self.host, self.screen = self.window(LAPTOP), self.window(TELEVISION)
        self.prepare()
        self.write_the_questions()
        self.let_the_guests_in()
        self.moderate_the_wall()
        self.ask_the_questions()
        self.hand_out_the_prizes()
        self.look_back()

    def review(self, *windows):
        for window in windows:
            self.assertEqual(window.run("return document.querySelectorAll('u, img').length;"), 0)
            self.assertEqual(window.accessibility_faults(), [])

    def take_step(self, label):
        self.host.expect(".step-button[aria-disabled=false] strong", label)
        self.host.run("document.querySelector('h1').focus();")
        self.host.type("n")

    def make_the_first_admin(self):
        """With the commands that the server's log gives."""
        lines = eventually(
            lambda: "set-role" in self.server.log and re.findall(r"tally (do .*)", self.server.log)
        )
        for line in lines:
            words = shlex.split(line.replace("PASSWORD", PASSWORD))
            self.assertEqual(words[2:4], ["--store", str(self.server.store)])
            self.server.tally(*words[:2], *words[4:])

    def prepare(self):
        host = self.host
        host.open(self.server.url + "/admin")
        host.expect("h1", "Control room")
        self.review(host)
        host.submit("Log in", login="Ada", password=PASSWORD)
        host.press("New show")
        self.review(host)
        host.save("Create the show", title=html("title"), venue=html("venue"), summary=html("summary"))
        host.press("Prize")
        host.save("Save", title=html("cup"), place="1", summary=html("shiny"))
        host.press("Prize")
        host.save("Save", title=html("mug"))
        host.press("Crew member")
        host.save("Save", name=html("pia"), job=html("job"), summary=html("bio"))
        host.press("Sponsor")
        host.save("Save", name=html("acme"))
        host.press("News")
        host.save("Publish", title=html("headline"), text=html("news"))
        host.expect("main .wording strong", *map(html, ["title", "cup", "mug", "pia", "acme", "headline"]))
        self.review(host)
        host.press("Screen link")
        self.screen.open(
            eventually(lambda: host.run("return document.querySelector('dialog input')?.value;"))
        )
        host.press("Done")

    def write_the_questions(self):
        host = self.host
        host.press("Write the questions")
        host.press("New question")
        host.fill("text", html("capital"))
        for index, choice in enumerate([html("Sydney"), html("Canberra")]):
            host.fill("choice", choice, index)
        host.toggle("Choice 1 is correct")
        host.expect(".preview .choice", html("Sydney"), html("Canberra"))
        self.review(host)
        host.save("Save", seconds="86400")
        host.press("Import")
        host.save("Add the questions", source=f'Question;Correct;Points\n"{html("typed")}";Lima;300')
        host.press("New question")
        host.fill("kind", "Poll")
        for index, choice in enumerate(["Yes", "No"]):
            host.fill("choice", choice, index)
        host.save("Save", text="Encore?", seconds="86400")
        host.press("Move question 3 up")
        host.expect("main .wording strong", "capital", "Encore?", "typed")
        host.press("Move question 2 up")
        host.expect("main .wording strong", "Encore?", html("capital"), html("typed"))
        self.review(host)
        host.press("Go on air")

    def let_the_guests_in(self):
        self.screen.expect(".lobby .qr svg", "")
        picture = self.server.folder / "screen.png"
        picture.write_bytes(self.screen.screenshot())
        link = subprocess.run(
            ["zbarimg", "--quiet", "--raw", picture], capture_output=True, text=True
        ).stdout.strip()
        self.assertRegex(link, rf"^{self.server.url}/#join=\w{{10}}$")
        self.guests = []
        for name in "Ana", "Ben", "Cleo":
            phone = self.window(PHONE)
            phone.open(link)
            phone.expect("h1", html("title"))
            if not self.guests:
                self.review(phone)
            phone.submit("Join", username=name)
            phone.expect(".empty .title", "Get ready")
            self.guests.append(phone)
        self.screen.expect(".lobby .count", "3 in the game")
        self.screen.expect("h1, .sponsor strong", html("title"), html("acme"))
        phone.press("Show")
        phone.expect(
            ".about :is(.summary h2, .listing strong, .text)",
            *map(html, ["title", "pia", "cup", "mug", "news"]),
        )
        self.review(self.screen, phone)
        self.host.toggle("Door open")
        self.screen.expect(".invitation, .qr")

    def moderate_the_wall(self):
        host, screen, (ana, ben, cleo) = self.host, self.screen, self.guests
        for phone, text in (ben, "An insult"), (ana, html("hello")):
            phone.press("Wall")
            phone.submit("Post", text=text)
            phone.expect("form .note", "once the crew has approved it")
        host.expect(".quoted", "An insult", html("hello"))
        self.review(host)
        host.press("Approve", beside="hello")
        for window in screen, ben:
            window.expect(".post .text", html("hello"))
        host.press("Reject", beside="An insult")

        cleo.press("Wall")
        cleo.press("Comments")
        cleo.fill("text", html("reply"), 1)
        cleo.press("Send")
        host.press("Approve", beside="reply")
        cleo.expect(".thread li", html("reply"))
        self.review(cleo)
        host.submit("Announce", text=html("break"))
        for window in screen, ana:
            window.expect(".announcement", html("break"))
        host.toggle("Wall open")
        ben.expect("main .note:not(:empty)", "The crew has closed the wall.")
        for phone in self.guests:
            phone.press("Quiz")

    def ask_the_questions(self):
        host, screen, (ana, ben, cleo) = self.host, self.screen, self.guests
        self.take_step("Open question 1")
        for phone, vote in (ana, "Yes"), (ben, "Yes"), (cleo, "No"):
            phone.press(vote)
        for window in screen, ana:
            window.expect(".share", "67%", "33%")
        self.review(screen, ana)
        self.take_step("Close question 1")

        self.take_step("Open question 2")
        ben.press(html("Sydney"))
        host.expect(".answered", "1 of 3 answered")
        host.press("Take back")
        host.save("Take it back")
        ben.expect(".question h2", "Encore?")
        self.take_step("Open question 2")
        for phone, choice in (ana, "Canberra"), (ben, "Canberra"), (cleo, "Sydney"):
            phone.press(html(choice))
        screen.expect(".question .caption", "3 answers")
        self.take_step("Close question 2")
        cleo.expect(".status", "That\u2019s right!")
        host.expect(".card .caption", "Closed")
        host.press("Fix the answer key")
        for choice in "Sydney", "Canberra":
            host.toggle(html(choice))
        host.save("Score again")
        cleo.expect(".status", "Not this time")

        self.take_step("Open question 3")
        for phone, answer in (ana, "lima"), (ben, html("Limma")), (cleo, html("LIMMA")):
            phone.expect(".question h2", html("typed"))
            phone.submit("Send", text=answer)
        host.expect(".answered", "3 of 3 answered")
        self.take_step("Close question 3")
        host.expect(".card .caption", "Closed")
        host.press("Grade")
        host.expect(".wording", html("LIMMA") + "2 answers", "lima1 answer")
        self.review(host)
        host.press("Half", beside="LIMMA")
        ben.expect(".status", "+150 points")
        host.press("Done")

    def hand_out_the_prizes(self):
        screen, ana = self.screen, self.guests[0]
        self.take_step("Show the podium")
        screen.expect(".podium li", f"Ana{html('cup')}1", "Ben2", "Cleo3155 points")
        ana.expect(".win", "You came 1st!")
        ana.expect(".win bdi", html("cup"))
        self.review(screen, ana)
        self.take_step("Draw the raffle")
        screen.expect(".finale h2", html("mug"))
        winner = self.guests[["Ana", "Ben", "Cleo"].index(screen.texts(".winner .name")[0])]
        winner.expect(".win:last-child", f"You won the raffle! {html('mug')}")
        winner.press("Inbox")
        winner.expect(".listing li:first-child", html("mug"))
        self.review(screen, winner)

    def look_back(self):
        host = self.host
        self.take_step("See the results")
        host.expect(".statistics dd", "3", "3", "9", "1")
        host.expect(".bars .right", html("Canberra"), html("LIMMA"), "lima")
        self.review(host)
        host.press("Why? Cleo")
        host.expect(
            ".rows li",
            "A comment was approved+5",
            html("capital"),
            "An answer key was fixed",
            "+150",
            "In all155",
        )
        host.press("Close")
        host.press("Reports")
        host.expect(".quoted", "An insult")
        self.review(host)
        host.press("Boards")
        host.expect(".byline", "Ana", "Ben", "Cleo")
        self.review(host)
        host.press("People")
        host.press("Manage", beside="Ben")
        host.press("Erase")
        host.save("Erase for good")
        self.guests[1].expect("h1", "Join the show")
        self.review(host)


class ChromiumNightTests(Night, ShowTest):
    def window(self, size):
        # The erased guest's last requests are refused.
        self.has_failing_requests = True
        return ChromiumWindow(self.device(size))


class WebKitNightTests(Night, unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server())
        self.display = self.enterContext(virtual_display())
        self.windows = []

    def tearDown(self):
        self.assertEqual([fault for window in self.windows for fault in window.run("return faults;")], [])

    def window(self, size):
        self.windows.append(WebKitWindow(self.display, size))
        self.addCleanup(self.windows[-1].driver.quit)
        return self.windows[-1]
