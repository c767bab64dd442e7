"""Real Chromium on the viewer's page, and a tab without it. `benchmarks/viewer.py` shares them."""

import contextlib
import io
import shutil
import time

import msgspec
import numpy as np
import pytest
import viser
import zstandard
from PIL import Image
from websockets.sync.client import connect

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
FLAGS += ["--no-first-run", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
WINDOW = {"width": 1000, "height": 560}


@contextlib.contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=FLAGS) as browser:
        yield browser


def open_page(browser, viewer):
    page = browser.new_page(viewport=WINDOW)
    page.goto(viewer.url)
    page.get_by_text(" on cpu").or_(page.get_by_text(" on cuda")).wait_for(timeout=120_000)
    return page


def until(condition, seconds=60):
    """Its value, once it is true."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)
    return found


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def field(page, label):
    """The box in the same row as a label."""
    return page.locator(
        f'xpath=(//label[normalize-space()="{label}"]/ancestor::div[.//input][1]//input[not(@type="hidden")])[1]'
    )


def enter(page, label, value):
    field(page, label).fill(str(value))
    field(page, label).press("Enter")


def choose(page, label, option):
    field(page, label).click()
    page.get_by_role("option", name=option, exact=True).click()


def drag(page, start, end):
    page.mouse.move(*start, steps=2)
    page.mouse.down()
    page.mouse.move(*end, steps=6)
    page.mouse.up()


def download(page, name):
    with page.expect_download(timeout=120_000) as started:
        click(page, name)
    return started.value


def screenshot(page):
    return np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))


class Socket:
    """A tab without a browser, which speaks viser's messages and keeps the pictures that it is sent."""

    def __init__(self, viewer, size=(1280, 720), **options):
        address, protocol = viewer.url.replace("http", "ws"), [f"viser-v{viser.__version__}"]
        self.connection = connect(address, subprotocols=protocol, proxy=None, max_size=None, **options)
        self.controls, self.pictures = {}, 0
        lens = {"fov": 0.7, "near": 0.1, "far": 100.0, "image_width": size[0], "image_height": size[1]}
        place = {"wxyz": [1.0, 0, 0, 0], "position": [3.0, 3, 3], "look_at": [0.0, 0, 0], "up_direction": [0.0, 0, 1]}
        self.send("ViewerCameraMessage", **lens, **place)

    def send(self, kind, **fields):
        self.connection.send(msgspec.msgpack.encode({"type": kind} | fields))

    def set(self, label, value):
        self.send("GuiUpdateMessage", uuid=self.controls[label], updates={"value": value})

    def picture(self, patience=120):
        """The next one's bytes."""
        while True:
            packet, found = self.connection.recv(patience), None
            length = int.from_bytes(packet[8:16], "little")
            for message in msgspec.msgpack.decode(zstandard.decompress(packet[16 : 16 + length]))["messages"]:
                found = message.get("rgb_data") or found
                if "label" in message.get("props", {}):
                    self.controls[message["props"]["label"]] = message["uuid"]
            if found:
                self.pictures += 1
                return found
