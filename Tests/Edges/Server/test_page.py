"""The show page, as the audience and the studio use it."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from browsing import ShowTest, submit, tap
from playwright.sync_api import expect
from serving import PASSWORD

MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script><b>Hi</b> &amp;'
SCRIPTS = Path(__file__).resolve().parents[3] / "Sources/Edges/Server/Page/Scripts"


class PageTests(ShowTest):
    def test_two_attendees_and_the_big_screen_play_a_round(self):
        screen = self.big_screen(results=True)
        expect(screen.get_by_role("heading", name="Monday Live")).to_be_visible()
        self.assertEqual(screen.url, self.server.url + "/")
        ada, bob = self.attendee("ada"), self.attendee("bob")

        tap(bob, "Wall")
        submit(bob, "Post", text=MARKUP)
        for page in bob, screen:
            expect(page.locator(".post .text")).to_have_text(MARKUP)
            expect(page.locator(".post .text *")).to_have_count(0)

        self.open_question("q1", text=MARKUP, choices=["Sydney", "Canberra", MARKUP], correct=[1], points=500)
        expect(screen.locator(".stage h2")).to_have_text(MARKUP)
        expect(screen.locator(".choice .text")).to_have_text(["Sydney", "Canberra", MARKUP])
        tap(ada, "Canberra")
        tap(bob, "A question is open")
        bob.get_by_role("button", name="Sydney").press("Enter")
        for phone in ada, bob:
            expect(phone.locator(".status")).to_contain_text("Your answer is in")
        for page in ada, bob, screen:
            expect(page.locator(".right")).to_have_count(0)

        self.do("question.close", question="q1")
        expect(ada.locator(".status")).to_have_text(re.compile(r"That.s right! \+500 points"))
        expect(bob.locator(".status")).to_have_text("Not this time")
        expect(screen.locator(".share")).to_have_text(["50%", "50%, right", "0%"])
        expect(ada.locator(".standing:visible dd")).to_have_text(["1st of 2", "500"])

        self.open_question("q2", text="Capital of Colombia?", accepted=["Bogotá"], points=1000)
        submit(bob, "Send", text="bogota")
        expect(bob.locator(".status")).to_contain_text("Your answer is in")
        self.do("question.close", question="q2")
        expect(ada.locator(".status")).to_have_text("You did not answer")
        expect(screen.locator(".answer.right")).to_contain_text("Bogotá")
        tap(ada, "Board")
        for page in ada, screen:
            expect(page.locator(".ranks .name")).to_have_text(["bob", "ada"])
            expect(page.locator(".ranks .points")).to_have_text(["1,010 points", "500 points"])
        expect(ada.locator(".standing:visible dd")).to_have_text(["2nd of 2", "500"])

    def test_a_locked_door_is_told_before_a_name_is_asked(self):
        self.do("show.update", show="live", locked=True)
        phone = self.device()
        phone.goto("/#join=ENCORE")
        expect(phone.get_by_text("The crew has locked the door")).to_be_visible()
        expect(phone.get_by_label("Your name")).to_have_count(0)
        self.do("show.update", show="live", locked=False)
        tap(phone, "Try again")
        submit(phone, "Join", username="Gus")
        expect(phone.get_by_text("Get ready")).to_be_visible()

    def test_a_banned_user_is_told_so(self):
        self.has_failing_requests = True
        self.server.user("pest")
        self.do("user.ban", user="pest", until="2099-06-15T12:00:00Z")
        phone = self.device()
        phone.goto("/")
        tap(phone, "I have an account")
        submit(phone, "Log in", login="pest", password=PASSWORD)
        expect(phone.get_by_role("alert")).to_contain_text("banned this account until Jun 15, 2099")

    def test_a_change_of_address_is_confirmed_from_within_its_account(self):
        self.has_failing_requests = True
        cyd = self.server.user("cyd")
        cyd.send("email.change", email="new@example.org", password=PASSWORD)
        link = "/#verify-email=" + self.server.mailed_token("new@example.org")
        phone = self.device()
        phone.goto(link)
        submit(phone, "Confirm")
        expect(phone.get_by_role("alert")).to_contain_text("Log in to the one that it names")
        tap(phone, "Back to the start")
        tap(phone, "I have an account")
        with phone.expect_response("**/login.open"):
            submit(phone, "Log in", login="cyd", password=PASSWORD)
        expect(phone.get_by_role("button", name="Join", exact=True)).to_be_visible()
        self.assertEqual([cookie["name"] for cookie in phone.context.cookies()], ["tallybook-device"])
        phone.goto(link)
        with phone.expect_response("**/email.verify"):
            submit(phone, "Confirm")
        self.assertEqual(cyd.ask("profile").result["email"], "new@example.org")

    def test_a_newcomer_registers_joins_logs_out_and_resets_the_password(self):
        self.has_failing_requests = True
        phone = self.device()
        phone.goto("/")
        tap(phone, "I have an account")
        tap(phone, "Create an account")
        submit(phone, "Create account", username="Cyd", email="cyd@example.org", password=PASSWORD)
        submit(phone, "Continue")
        expect(phone.get_by_role("alert")).to_contain_text("Confirm your address first")
        mail_tab = phone.context.new_page()
        mail_tab.goto("/#verify-email=" + self.server.mailed_token("cyd@example.org"))
        submit(mail_tab, "Confirm")
        expect(mail_tab.get_by_text("Your address is confirmed")).to_be_visible()
        mail_tab.close()
        submit(phone, "Continue")
        submit(phone, "Join", code="nope")
        expect(phone.get_by_role("alert")).to_contain_text("No show has that code")
        submit(phone, "Join", code="encore")
        expect(phone.get_by_role("heading", name="Monday Live")).to_be_visible()

        phone.reload()
        token = phone.evaluate("JSON.parse(localStorage['tallybook.login']).token")
        tap(phone, "Your account")
        with phone.expect_response("**/login.close"):
            tap(phone, "Log out")
        self.assertEqual(self.server.client(token).ask("profile").status, 401)

        tap(phone, "Forgot your password?")
        submit(phone, "Send the mail", email="cyd@example.org")
        tap(phone, "The mail has a code")
        code = self.server.mailed_token("cyd@example.org", 2)
        submit(phone, "Save the password", token=code, password="a newer password")
        expect(phone.get_by_text("Your password is changed")).to_be_visible()
        submit(phone, "Log in", login="cyd", password="a newer password")
        tap(phone, "Monday Live")
        expect(phone.get_by_text("Get ready")).to_be_visible()

        user = phone.evaluate("JSON.parse(localStorage['tallybook.login']).user")
        self.do("login.close", actor=user)
        expect(phone.get_by_text("Your login has ended")).to_be_visible()

    def test_a_phone_with_a_wrong_clock_and_a_bad_connection(self):
        self.has_failing_requests = True
        phone = self.device()
        phone.clock.set_system_time(datetime.now(UTC) + timedelta(hours=5))
        self.attendee("ada", phone)
        tap(phone, "Wall")
        keys = []

        def lose_the_first_answer(route):
            keys.append(route.request.headers["idempotency-key"])
            response = route.fetch()
            route.abort() if len(keys) == 1 else route.fulfill(response=response)

        phone.route("**/post.publish", lose_the_first_answer)
        submit(phone, "Post", text="Only once")
        expect(phone.get_by_label("Your post")).to_have_value("")
        self.assertEqual(keys, [keys[0]] * 2)
        self.assertEqual(self.server.run({"query": "feed", "feed": "wall:live"})[0]["total"], 1)

        phone.context.set_offline(True)
        expect(phone.get_by_text("Reconnecting…")).to_be_visible()
        self.open_question("poll", text="Encore?", choices=["Yes", "No"], seconds=3600)
        phone.context.set_offline(False)
        tap(phone, "A question is open")
        expect(phone.get_by_text("Reconnecting…")).to_be_hidden()
        expect(phone.get_by_role("timer")).to_have_text(re.compile(r"^(60|5\d)min$"))
        tap(phone, "Yes")
        expect(phone.locator(".status")).to_contain_text("Your answer is in")
        self.do("question.close", question="poll")
        expect(phone.locator(".status")).to_have_text("Thanks for voting")

    def test_the_big_screen_loads_only_staffs_pictures_and_ends_with_its_token(self):
        self.has_failing_requests = True
        screen = self.big_screen(display="studio")
        picture = "<svg xmlns='http://www.w3.org/2000/svg' width='80' height='50'/>"
        screen.route("**/*.svg", lambda route: route.fulfill(content_type="image/svg+xml", body=picture))
        for name, role in ("ada", "member"), ("olga", "organizer"):
            self.do("user.register", user=name, username=name)
            self.do("user.set-role", user=name, role=role)
            self.do("show.admit", show="live", user=name)
            self.do(
                "post.publish", actor=name, feed="wall:live", text=name, image=f"{self.server.url}/{name}.svg"
            )
        expect(screen.locator(".post .text")).to_have_text(["olga", "ada"])
        expect(screen.locator("img")).to_have_js_property("naturalWidth", 80)
        self.assertEqual(
            [url for url in self.requests if url.endswith(".svg")], [f"{self.server.url}/olga.svg"]
        )

        self.open_question("long", text="Why? " * 100, choices=["Because, " * 12] * 8, seconds=3600)
        expect(screen.get_by_role("timer")).to_be_visible()
        expect(screen.locator(".choice").last).to_be_in_viewport(ratio=0.99)
        # This token was made without `results`.
        self.do("question.close", question="long")
        expect(screen.locator(".question")).to_have_count(0)

        self.do("display.remove", display="studio")
        expect(screen.get_by_role("heading", name="This screen is off the air")).to_be_visible()

    def test_a_guest_plays_in_spanish_becomes_a_member_and_deletes_the_account(self):
        self.has_failing_requests = True
        self.do("user.register", username="Eva")
        phone = self.device()
        phone.goto("/")
        tap(phone, "Español")
        submit(phone, "Continuar", code="encore")
        expect(phone.get_by_role("heading", name="Monday Live")).to_be_visible()
        submit(phone, "Entrar", username="Eva")
        expect(phone.get_by_role("alert")).to_contain_text("ya está en uso")
        expect(phone.get_by_label("Tu nombre")).to_have_value(re.compile(r"Eva\d\d"))
        submit(phone, "Entrar", username="Eva María")
        tap(phone, "Muro")
        submit(phone, "Publicar", text="Hola")
        expect(phone.locator(".post .name")).to_have_text("Eva-María")

        # Scanning the code again leads back in.
        phone.goto("/#join=ENCORE")
        tap(phone, "Tu cuenta")
        tap(phone, "Conserva tus puntos")
        submit(phone, "Crear cuenta", email="eva@example.org", password=PASSWORD)
        submit(phone, "Continuar", token=self.server.mailed_token("eva@example.org"))
        expect(phone.locator(".standing:visible dd")).to_have_text(["1.º de 1", "10"])
        self.do(
            "show.schedule", title="Next week", starts="2099-01-01T20:00:00Z", ends="2099-01-01T22:00:00Z"
        )
        expect(phone.locator(".account .avatar")).to_have_text("E")
        tap(phone, "Programa")
        expect(phone.get_by_text("Next week")).to_be_visible()

        tap(phone, "Tu cuenta")
        tap(phone, "Eliminar tu cuenta")
        submit(phone, "Eliminar para siempre", password=PASSWORD)
        expect(phone.get_by_text("Tu cuenta se ha eliminado")).to_be_visible()
        self.assertEqual(self.server.run({"query": "users"})[0]["total"], 1)

    def test_every_sentence_has_its_spanish(self):
        scripts = [path.read_text() for path in SCRIPTS.rglob("*.js") if path.parent.name != "ControlRoom"]
        used = {text for script in scripts for text in re.findall(r'\bt\(\s*"([^"]*)"', script)}
        nouns = {noun for script in scripts for noun in re.findall(r'counted\(.*?, "(\w+)"\)', script)}
        entry = r'^  (?:"(.*?)"|(\w+)):\s+"(.*)",$'
        entries = re.findall(entry, (SCRIPTS / "Base/spanish.js").read_text(), re.MULTILINE)
        spanish = {quoted or bare: text for quoted, bare, text in entries}
        self.assertEqual(set(spanish), used | nouns | {noun + "s" for noun in nouns})
        for english, text in spanish.items():
            self.assertEqual(set(re.findall(r"{\w+}", text)), set(re.findall(r"{\w+}", english)))
