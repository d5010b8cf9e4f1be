"""Uploads, signed URLs and who may fetch what. Pillow makes the pictures, and reads what comes back."""

import hashlib
import io
import os
import subprocess
import tempfile
import time
import unittest
import uuid
from pathlib import Path
from unittest import mock

from PIL import Image, ImageCms
from serving import BINARIES, Server, eventually, moment

DATABASE = os.environ.get("TALLYBOOK_TEST_DATABASE", "")
ORIENTATION, MAKE = 0x112, 0x10F


def encoded(image, kind, **options):
    output = io.BytesIO()
    image.save(output, kind, **options)
    return output.getvalue()


def plain(colour="red"):
    return encoded(Image.new("RGB", (300, 200), colour), "JPEG")


def upload(client, body, **headers):
    return client.call("POST", "/v1/pictures", body, headers)


def opened(answer):
    assert answer.status == 200, answer.body
    image = Image.open(io.BytesIO(answer.body))
    assert answer.headers["Content-Type"] == Image.MIME[image.format]
    return image


def stored(store):
    """The sizes of a store's files of pictures."""
    return {path.name: path.stat().st_size for path in store.glob("pictures/??/*")}


class PictureTests(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(Server("--picture-quota", "3"))
        cls.ada, cls.bob, cls.tom = map(cls.server.user, ["ada", "bob", "tom"])
        cls.server.run({"command": "friend.connect", "user": "ada", "other": "bob"})

    def get(self, url):
        return self.server.anonymous.call("GET", url)

    def test_each_format_comes_back_upright_and_without_its_metadata(self):
        lying = Image.new("RGB", (3000, 1500), "blue")
        lying.paste("red", (0, 0, 1500, 1500))
        tags = Image.Exif()
        tags.update({ORIENTATION: 6, MAKE: "Secret"})
        profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        for kind in "JPEG", "PNG", "WEBP":
            with self.subTest(kind):
                body = encoded(
                    lying, kind, exif=tags, icc_profile=profile, comment="Secret", xmp=b"<Secret/>"
                )
                url = upload(self.ada, body).json["url"]
                for size, wanted in ("full", (1024, 2048)), ("medium", (320, 640)), ("small", (80, 160)):
                    answer = self.get(f"{url}&size={size}")
                    image = opened(answer)
                    self.assertEqual((image.size, dict(image.getexif())), (wanted, {}))
                    self.assertNotIn(b"Secret", answer.body)
                    self.assertGreater(image.getpixel((40, 10))[0], 200, "The red half is on top.")

    def test_heic_is_read_and_transparency_is_kept(self):
        source, heic = self.server.folder / "in.png", self.server.folder / "in.heic"
        Image.new("RGBA", (64, 48), (255, 0, 0, 0)).save(source)
        subprocess.run(["vips", "copy", source, heic], check=True)
        for path in source, heic:
            image = opened(self.get(upload(self.ada, path.read_bytes()).json["url"]))
            self.assertEqual((image.size, image.getpixel((5, 5))[3]), ((64, 48), 0))

    def test_what_is_no_whole_picture_or_too_large_is_refused(self):
        noise = encoded(Image.effect_noise((400, 400), 50), "JPEG")
        position = self.server.status()["position"]
        for body, refusal in [
            (b"", (400, "bad_picture")),
            (b"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>", (400, "bad_picture")),
            (encoded(Image.new("RGB", (9, 9)), "GIF"), (400, "bad_picture")),
            (noise[: len(noise) // 2], (400, "bad_picture")),
            (noise[:3] + bytes(2 << 20), (400, "bad_picture")),
            (encoded(Image.new("1", (8000, 7000)), "PNG"), (413, "too_many_pixels")),
        ]:
            self.assertEqual(upload(self.ada, body).refusal, refusal)
        too_long = upload(self.ada, None, **{"Content-Length": str((20 << 20) + 1)})
        self.assertEqual(too_long.refusal, (413, "body_too_long"))
        self.assertEqual(upload(self.server.anonymous, plain()).status, 401)
        self.assertEqual(self.server.status()["position"], position)

    def test_a_retry_gives_the_same_picture_and_the_quota_holds(self):
        cyd = self.server.user("cyd")
        body = encoded(Image.effect_noise((1800, 1800), 90), "JPEG", quality=95)
        first, again = (upload(cyd, body, **{"Idempotency-Key": "k"}).json["picture"] for _ in range(2))
        self.assertEqual(first, again)
        self.assertEqual(upload(cyd, plain(), **{"Idempotency-Key": "k"}).status, 422)
        self.assertEqual(upload(cyd, body).refusal, (413, "picture_quota"))
        self.assertEqual(cyd.send("picture.remove", picture=first).status, 200)
        self.assertEqual(upload(cyd, body).status, 200)
        eventually(lambda: stored(self.server.store)[first] == 0)

    def test_a_posts_picture_is_for_its_readers_by_token_or_signed_url(self):
        sent = upload(self.ada, plain()).json
        path = f"/v1/pictures/{sent['picture']}"
        stream = self.bob.live("feed", feed="user:ada")
        next(stream)
        self.assertEqual([each.call("GET", path).status for each in (self.ada, self.bob)], [200, 404])
        self.assertEqual(
            self.ada.send("post.publish", feed="user:ada", text="Hi", image=sent["url"]).status, 200
        )

        results = [
            self.bob.ask("feed", feed="user:ada").result,
            self.bob.batch({"query": "feed", "feed": "user:ada"}).lines[0]["result"],
            next(stream)["result"],
        ]
        for result in results:
            url = result["items"][0]["image"]
            self.assertEqual(opened(self.get(url)).size, (300, 200))
        self.assertIn("private, max-age=", self.get(url).headers["Cache-Control"])
        callers = self.bob, self.tom, self.server.anonymous
        self.assertEqual([each.call("GET", path).status for each in callers], [200, 404, 401])

        other = upload(self.ada, plain()).json["picture"]
        for changed in url.replace("expires=", "expires=1"), url[:-1], url.replace(sent["picture"], other):
            self.assertEqual(self.get(changed).refusal, (403, "bad_signature"))
        self.assertEqual(self.bob.call("GET", url[:-1]).status, 200)

    def test_a_signed_url_expires_within_two_hours(self):
        fay = self.server.user("fay")
        sent = upload(fay, plain()).json
        self.assertAlmostEqual(
            int(sent["url"].split("expires=")[1].split("&")[0]), time.time() + 5400, delta=1860
        )
        (listed,) = self.server.run({"query": "pictures", "actor": "fay"})[0]["items"]
        key = hashlib.blake2b(listed["url"].split(":")[1].encode(), digest_size=32).digest()
        for expires, status in (int(time.time()) + 600, 200), (int(time.time()) - 1, 403):
            signature = hashlib.blake2b(
                f"{sent['picture']} {expires}".encode(), key=key, digest_size=32
            ).hexdigest()
            url = f"/v1/pictures/{sent['picture']}?expires={expires}&signature={signature[:32]}"
            self.assertEqual(self.get(url).status, status)

    def test_a_text_that_looks_like_a_reference_stays_a_text(self):
        reference = f"picture:{'0' * 32}:{upload(self.ada, plain()).json['picture']}"
        text = f'","image":"{reference}'
        self.tom.send("post.publish", feed="user:tom", title=reference, text=text)
        (post,) = self.tom.ask("feed", feed="user:tom").result["items"]
        self.assertEqual((post["title"], post["text"]), (reference, text))
        self.assertEqual(self.tom.send("user.update", photo=reference).refusal, (400, "bad_url"))

    def test_an_avatar_is_small_and_an_erasure_destroys_it(self):
        eve = self.server.user("eve")
        picture = upload(eve, plain()).json["picture"]
        eve.send("user.update", photo=picture)
        eve.send("workout.log", kind="run", minutes=30)
        (row,) = self.tom.ask("leaderboard", board="health").result["items"]
        self.assertEqual(opened(self.get(row["avatar"])).size, (160, 107))
        self.server.run({"command": "user.erase", "user": "eve"})
        self.assertEqual(self.get(row["avatar"]).status, 404)
        eventually(lambda: stored(self.server.store)[picture] == 0)

    def test_a_past_board_has_no_avatars(self):
        hal, admin = self.server.user("hal"), self.server.user("ivy", role="admin")
        hal.send("user.update", photo=upload(hal, plain()).json["picture"])
        self.server.show("past", "hal")
        award = {"board": "show:past", "user": "hal", "points": 5, "reason": "Help"}
        self.server.run({"command": "points.award", **award})
        now = moment().replace("+00:00", "Z")
        self.assertIn("avatar", admin.ask("leaderboard", board="show:past").result["items"][0])
        past = admin.call("GET", f"/v1/past/leaderboard?board=show:past&asOf={now}").result
        self.assertEqual(past["items"], [{"rank": 1, "user": "hal", "username": "hal", "points": 5}])

    def test_a_guest_fetches_the_pictures_of_their_own_show_alone(self):
        staff = self.server.user("kim", role="organizer")
        pictures = {}
        for show in "own", "other":
            member = self.server.user(f"{show}-member")
            self.server.show(show, f"{show}-member")
            for sender, command, field, fields in [
                (member, "user.update", "photo", {}),
                (member, "post.publish", "image", {"feed": f"wall:{show}", "text": "Look"}),
                (staff, "prize.add", "image", {"show": show, "title": "Mug"}),
                (staff, "sponsor.add", "banner", {"show": show, "name": "Acme"}),
                (staff, "crew.add", "photo", {"crew": show, "name": "Lou"}),
            ]:
                picture = pictures[show, command] = upload(sender, plain()).json["picture"]
                self.assertIsNone(sender.send(command, **fields, **{field: picture}).reason, command)
            self.assertIsNone(staff.send("show.cast", crew=show, show=show).reason)
        self.server.run({"command": "show.set-code", "show": "own", "code": "ENCORE"})
        guest = self.server.client(
            self.server.anonymous.send("guest.join", code="ENCORE", username="Gus").result["token"]
        )
        for (show, command), picture in pictures.items():
            status = guest.call("GET", f"/v1/pictures/{picture}").status
            self.assertEqual(status, 200 if show == "own" else 404, (show, command))
        for body in plain(), bytes(2 << 20):
            self.assertEqual(upload(guest, body).refusal, (403, "not_for_guests"))


def failure(store, *arguments):
    """What a run of `tally` that must fail says."""
    done = subprocess.run([BINARIES / "tally", "--store", store, *arguments], capture_output=True, text=True)
    assert done.returncode != 0, done.stdout
    return done.stderr


class AuditTests(unittest.TestCase):
    def test_the_background_audit_and_the_command_name_a_lost_file_in_the_store_or_its_backup(self):
        server = self.enterContext(Server("--audit-seconds", "1"))
        ada, backup = server.user("ada"), server.folder / "backup"
        picture = upload(ada, plain()).json["picture"]
        ada.send("user.update", photo=picture)
        server.tally("backup", backup)
        path = f"pictures/{picture[-2:]}/{picture}"

        (backup / path).write_bytes(b"Damaged")
        eventually(lambda: f"In the backup in {backup}, {path} is damaged." in server.log)
        self.assertIn(f"{path} is damaged.", failure(backup, "audit", "verify"))
        server.tally("backup", backup)

        (server.store / path).unlink()
        eventually(lambda: f"{path} is missing." in server.log)
        self.assertIn(f"{path} is missing.", failure(server.store, "audit", "verify"))
        self.assertIn("Picture files are damaged or missing.", str(server.status()["problems"]))
        (server.store / path).write_bytes((backup / path).read_bytes())
        server.tally("audit", "verify")
        eventually(lambda: "problems" not in server.status())


class DecoderTests(unittest.TestCase):
    def test_a_decoder_that_is_missing_or_slow_is_named(self):
        programs = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with mock.patch.dict(os.environ, PATH=str(programs)), Server("--picture-seconds", "1") as server:
            ada = server.user("ada")
            self.assertEqual(upload(ada, plain()).refusal, (503, "no_libvips"))
            eventually(lambda: "libvips-tools" in server.log)
            (programs / "vipsheader").write_text("#!/bin/sh\nexec /bin/sleep 600\n")
            (programs / "vipsheader").chmod(0o755)
            self.assertEqual(upload(ada, plain()).refusal, (413, "picture_too_slow"))


@unittest.skipUnless(DATABASE, "Run it under Tools/with-postgres.")
class PicturesOnNodesTests(unittest.TestCase):
    def test_pictures_move_with_a_store_and_reach_every_node_and_its_backups(self):
        book = "--log", DATABASE, "--book", uuid.uuid4().hex
        first = self.enterContext(Server())
        ada = first.user("ada")
        early = upload(ada, plain("red")).json
        first.stop()
        first.tally("move", *book)
        first.start()
        second = self.enterContext(Server(init=book))
        late = upload(ada, plain("blue")).json
        for sent, channel in (early, 0), (late, 2):
            self.assertGreater(
                opened(second.anonymous.call("GET", sent["url"])).getpixel((5, 5))[channel], 200
            )
        unasked = upload(ada, plain()).json["picture"]
        eventually(lambda: stored(second.store).get(unasked))

        idle, backup = second.folder / "idle", second.folder / "backup"
        ada.send("user.update", photo=unasked)
        for arguments in ["init", *book], ["audit", "verify"], ["backup", backup]:
            subprocess.run([BINARIES / "tally", "--store", idle, *arguments], check=True, capture_output=True)
        self.assertEqual(stored(backup), stored(first.store))

        (idle / "pictures" / unasked[-2:] / unasked).unlink()
        damage = f"update tallybook.pictures set content = 'Damaged' where id = '{unasked}'"
        subprocess.run(["psql", "-Xq", "-c", damage, DATABASE], check=True)
        self.assertIn(f"{unasked} is damaged in the database.", failure(idle, "audit", "verify"))

        first.run({"command": "user.erase", "user": "ada"})
        eventually(lambda: not any([*stored(first.store).values(), *stored(second.store).values()]))
        total = "select sum(length(content)) from tallybook.pictures p, tallybook.books b where p.book = b.id"
        left = subprocess.check_output(["psql", "-XAtq", "-c", f"{total} and name = '{book[3]}'", DATABASE])
        self.assertEqual(left.strip(), b"0")
