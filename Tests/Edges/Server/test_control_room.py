"""What the night leaves out: the admins' pages, imports, downloads, and the server's guards."""

import csv
import io
import json
import re
import unittest
from pathlib import Path

from browsing import ShowTest, submit, tap
from PIL import Image
from playwright.sync_api import expect
from serving import PASSWORD, Server, eventually, moment

LAPTOP = {"width": 1366, "height": 860}


def jpeg(width, height):
    output = io.BytesIO()
    Image.new("RGB", (width, height), "teal").save(output, "JPEG")
    return output.getvalue()


class ControlRoomTests(ShowTest):
    def room(self, fragment, role="admin"):
        self.server.user("olga", role)
        room = self.device(LAPTOP)
        room.goto("/admin#" + fragment)
        submit(room, "Log in", login="olga", password=PASSWORD)
        return room

    def test_a_member_is_turned_away(self):
        expect(self.room("shows", "member").get_by_text("That account is not staff")).to_be_visible()

    def test_an_old_login_is_renewed_for_a_look_up_by_address(self):
        self.has_failing_requests = True
        self.server.user("ada")
        room = self.room("prepare/live")
        room.get_by_role("link", name="People").click()
        stale = {"ok": False, "error": {"code": "forbidden", "reason": "login_too_old", "message": ""}}
        expect(room.locator("main .wording strong")).to_have_text(["ada", "olga"])
        old = room.evaluate("JSON.parse(localStorage['tallybook.staff']).token")
        room.route("**/batch", lambda route: route.fulfill(body=json.dumps(stale)), times=1)
        submit(room, "Find", search="ADA@example.org")
        submit(room, "Continue", password=PASSWORD)
        expect(room.locator("main .wording strong")).to_have_text(["ada"])
        eventually(lambda: self.server.client(old).ask("profile").status == 401)
        # The stream that the old login had opened goes on with the new one.
        self.do("show.update", show="live", title="Renamed")
        expect(room.locator("nav .caption")).to_have_text("Renamed")

        tap(room, "Manage")
        tap(room, "Change the role")
        room.get_by_label("Role", exact=True).select_option("organizer")
        submit(room, "Save")
        eventually(lambda: self.server.run({"query": "users", "role": "organizer"})[0]["total"])

    def test_questions_are_read_from_sheets_and_aiken(self):
        room = self.room("questions/live", "organizer")
        kahoot = (
            "Quiz template\n\n\tQuestion - max 120\tAnswer 1 - max 75\tAnswer 2\tAnswer 3"
            "\tTime limit (sec)\tCorrect answer(s)\n"
            '1\t"Say ""hi"",\nplease"\tHi\t\tHello\t20\t1,3\n2\t\t\t\t\t20\t\n'
        )
        aiken = "Even?\nA. One\nB) Two\nANSWER: B\n\nOdd?\nA. One\nB. Two\nANSWER: A\n"
        for source in kahoot, aiken:
            tap(room, "Import")
            submit(room, "Add the questions", source=source)
            expect(room.get_by_role("dialog")).to_have_count(0)
        tap(room, "Import")
        submit(
            room,
            "Add the questions",
            source="Question,A,B,Correct\nFine,x,y,y\nAlso fine,x,y,B\nOne plus one?,2,3,2\nNone,x,y,z",
        )
        expect(room.get_by_role("dialog").get_by_text("Cannot be read", exact=True)).to_have_count(2)
        expect(room.get_by_role("alert")).to_contain_text("Fix or remove")
        added = self.server.run({"query": "questions", "show": "live"})[0]["items"]
        self.assertEqual(
            [(it["text"], it["choices"], it["correct"], it.get("seconds")) for it in added],
            [
                ('Say "hi",\nplease', ["Hi", "Hello"], [0, 1], 20),
                ("Even?", ["One", "Two"], [1], None),
                ("Odd?", ["One", "Two"], [0], None),
            ],
        )

    def test_an_import_names_what_it_would_misread(self):
        room = self.room("questions/live", "organizer")
        tap(room, "Import")
        dialog = room.get_by_role("dialog")
        for encoding, shown in ("utf-8-sig", "¿Dónde?"), ("cp1252", "not UTF-8"):
            sheet = "Question,Correct\n¿Dónde?,Lima".encode(encoding)
            file = {"name": "quiz.csv", "mimeType": "text/csv", "buffer": sheet}
            dialog.get_by_label("Or a file").set_input_files(file)
            expect(dialog.get_by_role("status")).to_contain_text(shown)
        submit(room, "Add the questions", source="Tom &amp; who?\nA. Jerry\nB. Spike\nANSWER: A")
        expect(dialog.get_by_role("status")).to_contain_text("Replace the HTML code &amp;")
        expect(room.get_by_role("alert")).to_contain_text("Fix or remove")
        self.assertEqual(self.server.run({"query": "questions", "show": "live"})[0]["items"], [])

    def test_sheets_are_read_as_by_tally_import(self):
        here = Path(__file__).resolve().parent
        page = self.device()
        page.add_script_tag(
            path=here.parents[2] / "Sources/Edges/Server/Page/Scripts/ControlRoom/importing.js"
        )
        defaults = {"choices": [], "correct": [], "accepted": [], "points": 1000, "seconds": None}
        for shared in json.loads((here / "question_sheets.json").read_text(encoding="utf-8")):
            with self.subTest(shared["name"]):
                read = page.evaluate("(sheet) => readQuestions(sheet)", shared["sheet"])
                self.assertEqual(
                    [None if "fault" in it else it for it in read["entries"]],
                    [it and defaults | it for it in shared["questions"]],
                )
                self.assertEqual(read["ignored"], shared["ignored"])

    def test_every_page_numbers_questions_in_the_order_asked(self):
        for name in "ABCD":
            self.do("question.add", show="live", question=name, text=f"Text {name}", choices=["Yes", "No"])
        room, screen = self.room("air/live", "organizer"), self.big_screen(results=True)
        phone = self.attendee("ada")
        room.locator("li", has_text="Text C").get_by_role("button", name="Open").click()
        for page in room, screen, phone:
            expect(page.locator("header:has-text('Text C') .caption")).to_contain_text("Question 1 ")
        tap(room, "Close question 1")
        tap(room, "Open question 2")
        for page in room, screen, phone:
            expect(page.locator("header:has-text('Text A') .caption")).to_contain_text("Question 2 ")

        room.get_by_role("link", name="Questions").click()
        tap(room, "Move question 3 up")
        tap(room, "Move question 3 down")
        expect(room.locator("main .wording strong")).to_have_text(["Text C", "Text A", "Text D", "Text B"])
        room.get_by_role("link", name="Results").click()
        expect(room.locator("main header:has(.caption)")).to_have_text(
            [re.compile("Question 1 .*Text C"), re.compile("Question 2 .*Text A")]
        )

    def test_a_members_pictures_appear_unless_they_need_approval(self):
        self.has_failing_requests = True
        ada = self.server.user("ada")
        ada.send("show.join", code="ENCORE")

        def upload(width):
            return ada.call("POST", "/v1/pictures", jpeg(width, 100)).json["picture"]

        def expect_pictures(page, selector, widths):
            expect(page.locator(selector)).to_have_count(len(widths))
            for index, width in enumerate(widths):
                expect(page.locator(selector).nth(index)).to_have_js_property("naturalWidth", width)

        def post(name, image):
            ada.send("post.publish", feed="wall:live", post=name, text=name, image=image)

        link = self.server.url + "/tracker.png"
        ada.send("user.update", photo=upload(100))
        post("linked", link)
        post("unchecked", upload(200))
        phone, screen = self.attendee("bob"), self.big_screen(results=True)
        tap(phone, "Board")
        expect_pictures(phone, ".ranks img", [100])
        tap(phone, "Wall")
        expect_pictures(phone, ".post img", [100, 200, 100])
        expect(screen.locator(".post .text")).to_have_text(["unchecked", "linked"])
        expect_pictures(screen, "img", [])

        # Nobody approves a profile photo, and the screen waits for the approval of a post.
        self.do("show.update", show="live", moderated=True)
        post("waiting", upload(300))
        post("approved", upload(400))
        self.do("post.approve", post="approved")
        expect_pictures(phone, ".post img", [400, 200])
        expect_pictures(screen, "img", [400])
        tap(phone, "Board")
        expect(phone.locator(".ranks span.avatar")).to_have_text(["A"])

        # An approval does not pass to a picture that was swapped in while moderation was off.
        self.do("show.update", show="live", moderated=False)
        ada.send("post.edit", post="approved", text="swapped", image=upload(500))
        expect(screen.locator(".post .text").first).to_have_text("swapped")
        expect_pictures(screen, "img", [])
        self.assertNotIn(link, self.requests)

    def test_an_admin_is_offered_every_board_that_they_may_read(self):
        self.has_failing_requests = True
        self.server.user("ada").send("workout.log", kind="run", minutes=30)
        for points, days in (3, -30), (4, 0):
            self.do(
                "points.award",
                board="custom:cup",
                user="ada",
                points=points,
                reason="-",
                at=moment(days=days),
            )
        self.server.user("olga", "admin")
        self.server.stop()
        self.server.program, self.server.environment = "extended-server", {"ARRIVALS": "1"}
        self.server.start()
        room = self.device(LAPTOP)
        room.goto("/admin#boards")
        submit(room, "Log in", login="olga", password=PASSWORD)
        boards = room.get_by_label("Board", exact=True)
        expect(boards.locator("option")).to_contain_text(
            ["Monday Live", "cup", "Health", "Focus", "arrivals"]
        )

        def look(board, period, **fields):
            boards.select_option(label=board)
            room.get_by_label("Period").select_option(label=period)
            submit(room, "Show", **fields)

        for period, points in ("All time", "7 points"), ("This week", "4 points"):
            look("cup", period)
            expect(room.locator(".score")).to_have_text([points])
        look("Health", "All time")
        expect(room.locator(".byline")).to_have_text(["ada"])
        expect(room.get_by_label("As it stood at")).to_be_hidden()
        look("arrivals", "All time", asOf="2099-01-01T00:00")
        expect(room.locator(".byline")).to_have_text(["ada", "olga"])
        look("arrivals", "All time", group="olga")
        expect(room.locator(".byline")).to_have_text(["olga"])
        look("arrivals", "All time", group="ada")
        expect(room.get_by_role("alert")).to_contain_text("You may not read the board of")

    def test_uploaded_pictures_reach_the_screen_and_the_phones(self):
        self.has_failing_requests = True
        room, screen = self.room("prepare/live", "organizer"), self.big_screen(results=True)

        def upload(label, content, outcome="is uploaded"):
            file = {"name": "picture.jpg", "mimeType": "image/jpeg", "buffer": content}
            room.get_by_label(label, exact=True).set_input_files(file)
            expect(room.get_by_text(f"The picture {outcome}")).to_be_visible()

        tap(room, "Sponsor")
        upload("Banner", b"No picture", "was not uploaded. Choose a JPEG")
        upload("Banner", jpeg(1280, 320))
        expect(room.locator("dialog img")).to_have_js_property("naturalWidth", 640)
        submit(room, "Save", name="Acme")
        expect(screen.locator(".sponsor img")).to_have_js_property("naturalHeight", 160)

        tap(room, "Prize")
        upload("Picture", jpeg(800, 400))
        submit(room, "Save", title="A mug")
        phone = self.attendee("ada")
        tap(phone, "Show")
        prize = room.locator("li", has_text="mug")
        prize.get_by_role("button", name="Edit").click()
        submit(room, "Save", title="A big mug")
        for page in room, phone:
            picture = page.locator("li", has_text="A big mug").locator("img")
            expect(picture).to_have_js_property("naturalHeight", 80)

        # The picture arrives after the screen has fitted the draw to its height.
        screen.set_viewport_size({"width": 1280, "height": 720})
        self.do("announcement.send", show="live", text="The raffle!")
        expect(screen.locator(".announcement")).to_be_visible()
        room.get_by_role("link", name="On air").click()
        room.get_by_role("button", name="Draw", exact=True).click()
        expect(screen.locator(".finale img")).to_have_js_property("naturalWidth", 640)
        expect(screen.locator(".winner")).to_be_in_viewport(ratio=0.99)

        room.get_by_role("link", name="Prepare").click()
        prize.get_by_role("button", name="Edit").click()
        tap(room, "Remove the picture")
        submit(room, "Save")
        expect(phone.locator(".about img")).to_have_count(0)

    def test_a_moderator_sees_a_members_uploads_but_loads_no_link(self):
        self.do("show.update", show="live", moderated=True)
        ada = self.server.user("ada")
        ada.send("show.join", code="ENCORE")
        picture = ada.call("POST", "/v1/pictures", jpeg(300, 200)).json["picture"]
        ada.send("user.update", photo=picture)
        link = self.server.url + "/tracker.png"
        for image in picture, link:
            self.assertTrue(
                ada.send("post.publish", feed="wall:live", text="Look", image=image).result["held"]
            )
        room = self.room("air/live", "organizer")
        expect(room.get_by_alt_text("The picture in this post")).to_have_js_property("naturalWidth", 300)
        expect(room.get_by_text(f"With a picture: {link}")).to_be_visible()
        tap(room, "ada")
        expect(room.locator("dialog img.avatar")).to_have_js_property("naturalWidth", 160)
        self.assertNotIn(link, self.requests)

    def test_a_banned_user_downloads_the_export_that_an_admin_sends(self):
        self.has_failing_requests = True
        self.server.user("ada").send("post.publish", feed="user:ada", text="My own words")
        self.do("user.ban", user="ada")
        room = self.room("people")
        room.locator("li", has_text="ada").get_by_role("button", name="Manage").click()
        tap(room, "Send them their data")
        expect(room.get_by_text("Their export is on its way")).to_be_visible()

        phone = self.device()
        phone.goto("/")
        tap(phone, "I have an account")
        tap(phone, "Download your data")
        submit(phone, "Download", token="wrong")
        expect(phone.get_by_role("alert")).to_contain_text("That link or code is wrong")
        with phone.expect_download() as download:
            submit(phone, "Download", token=self.server.mailed_token("ada@example.org"))
        self.assertIn("My own words", json.dumps(json.loads(download.value.path().read_text())))

    def test_health_shows_the_stores_position_and_its_last_backup(self):
        room = self.room("health")
        expect(room.get_by_text("The store is sound.")).to_be_visible()
        self.assertEqual(
            room.locator(".statistics dd").first.text_content(), str(self.server.status()["position"])
        )
        backup = room.locator("li", has_text="Last backup")
        expect(backup).to_contain_text("Never")
        self.server.tally("backup", str(self.server.folder / "backup"))
        room.reload()
        expect(backup).to_contain_text(re.compile(r"\d:\d\d"))

    def test_the_room_the_screen_and_three_phones_share_one_browser(self):
        """A browser opens six connections to a host, so this stalls unless each tab holds just one."""
        room = self.room("air/live")
        screen = room.context.new_page()
        screen.goto(f"/#display={self.do('display.add', show='live', results=True)['token']}&show=live")
        phones = [self.attendee("ada", room.context.new_page())]
        for _ in range(2):
            phones.append(room.context.new_page())
            phones[-1].goto("/")
        self.open_question("q", text="Encore?", choices=["Yes", "No"], points=0)
        tap(phones[-1], "Yes")
        expect(room.locator(".answered")).to_have_text("1 of 1 answered")
        expect(screen.locator(".share")).to_have_text(["100%", "0%"])
        for phone in phones:
            expect(phone.locator(".share")).to_have_text(["100%, your answer", "0%"])
        self.assertEqual([url for url in self.requests if url.endswith("/v1/batch")], [])

    def test_answers_download_as_csv_that_holds_no_formula(self):
        guest = self.server.anonymous.send("guest.join", code="ENCORE", username="Íñigo").result
        self.open_question("q", text='Say "hi"', accepted=["=1+1"], points=7)
        self.server.client(guest["token"]).send("quiz.answer", question="q", text="=1+1")
        self.do("question.close", question="q")
        room = self.room("results/live")
        expect(room.locator(".bars li")).to_have_count(1)
        tables = []
        for button in "Standings as CSV", "Answers as CSV":
            with room.expect_download() as download:
                tap(room, button)
            tables.append(list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines())))
        self.assertEqual(tables[0], [["rank", "name", "points"], ["1", "Íñigo", "7"]])
        self.assertEqual(tables[1][1][:5], ["1", 'Say "hi"', "Íñigo", "'=1+1", "7"])


class GuardTests(unittest.TestCase):
    def start(self, *options):
        server = self.enterContext(Server(*options))
        for show in "live", "other":
            server.show(show)
            server.run({"command": "show.set-code", "show": show, "code": f"{show}-code"})
        return server

    def test_guessing_at_codes_stops_and_the_studio_still_gets_in(self):
        door = self.start().anonymous
        self.assertEqual(door.ask("invitation", code="live-code").result["title"], "Live")
        guesses = [door.ask("invitation", code=f"guess{n}").reason for n in range(30)]
        guesses += [door.send("guest.join", code=f"guess{n}", username="Gus").reason for n in range(40)]
        self.assertEqual((guesses[:60], guesses[-1]), (["unknown_code"] * 60, "code_limit"))
        self.assertEqual(door.ask("invitation", code="other-code").reason, "code_limit")
        self.assertEqual(door.send("guest.join", code="other-code", username="Gus").reason, "code_limit")
        self.assertEqual(door.send("guest.join", code="LIVE-CODE", username="Gus").result["show"], "live")

    def test_only_guests_who_get_in_count_against_their_address(self):
        door = self.start("--limit", "guest=2/3600").anonymous
        reasons = [
            door.send("guest.join", code="live-code", username=name).reason
            for name in ("Ana", "Ana", "Ben", "Cyd")
        ]
        self.assertEqual(reasons, [None, "username_taken", None, "guest_limit"])

    def test_a_guest_is_refused_the_routes_that_are_for_users(self):
        server = self.start()
        guest = server.client(
            server.anonymous.send("guest.join", code="live-code", username="Gus").result["token"]
        )
        for method, path in ("GET", "/v1/changes"), ("POST", "/v1/batch"), ("GET", "/v1/queries/users"):
            self.assertEqual(guest.call(method, path).refusal, (403, "not_for_guests"))

    def test_erasures_roles_and_addresses_need_a_recent_login(self):
        server = self.start("--fresh-login-seconds", "0")
        admin, ada = server.user("olga", "admin"), server.user("ada")
        self.assertEqual(admin.ask("users").status, 200)
        self.assertEqual(admin.ask("users", email="ada@example.org").reason, "login_too_old")
        line = admin.batch({"query": "users", "email": "ada@example.org"}).lines[0]
        self.assertEqual(line["error"]["reason"], "login_too_old")
        self.assertEqual(ada.send("user.set-role", user="ada", role="admin").reason, "not_permitted")
        for command, fields in ("user.set-role", {"role": "organizer"}), ("user.erase", {}):
            self.assertEqual(admin.send(command, user="ada", **fields).reason, "login_too_old")
            self.assertIsNone(admin.send(command, user="ada", password=PASSWORD, **fields).reason)

        # A guest has no password to give.
        guest = server.anonymous.send("guest.join", code="live-code", username="Gus").result
        self.assertIsNone(server.client(guest["token"]).send("user.erase", user=guest["user"]).reason)

    def test_an_admin_reads_a_board_as_it_stood(self):
        server = self.start()
        ada = server.user("ada", "organizer")
        award = {
            "command": "points.award",
            "board": "show:live",
            "user": "ada",
            "points": 5,
            "reason": "Help",
        }
        server.run(award)
        then = moment().replace("+00:00", "Z")
        admin = server.user("olga", "admin")
        server.run(award)

        def past(client, board):
            return client.call("GET", f"/v1/past/leaderboard?board={board}&asOf={then}")

        self.assertEqual([row["points"] for row in past(admin, "show:live").result["items"]], [5])
        self.assertEqual(past(admin, "health").reason, "period_closed")
        self.assertEqual(past(ada, "show:live").reason, "not_permitted")

    def test_the_demo_has_a_show_that_is_ready_to_run(self):
        server = self.enterContext(Server(init=("--demo",)))
        [show] = [it for it in server.run({"query": "agenda"})[0]["items"] if it["show"] == "tonight"]
        guest = server.anonymous.send("guest.join", code=show["code"], username="Visitor").result
        first = server.run({"query": "questions", "show": "tonight"})[0]["items"][0]["question"]
        server.run({"command": "question.open", "question": first})
        self.assertIsNone(server.client(guest["token"]).send("quiz.answer", question=first, choice=0).reason)
        self.assertNotIn("no admin", server.log)
