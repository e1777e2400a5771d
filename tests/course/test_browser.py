"""A student's first minutes: `ibayes notebooks --open`, real JupyterLab on loopback, and a real browser."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 180  # seconds, for a busy machine
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="the browser test needs chromium on PATH")


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab that serves a fresh copy of the course and knows none of the user's settings."""
    config, runtime = tmp_path / "config", tmp_path / "runtime"
    config.mkdir()
    token = secrets.token_hex()
    settings = {
        "ServerApp": {"ip": "127.0.0.1", "port": 0, "allow_root": True, "open_browser": False},
        "IdentityProvider": {"token": token},
        "LabApp": {
            "open_browser": False,
            "expose_app_in_browser": True,
            "news_url": None,
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
            "extension_manager": "readonly",
        },
    }
    (config / "jupyter_server_config.json").write_text(json.dumps(settings))
    # With every cell in the page, and not only those on screen, the test can find its widgets.
    notebook_settings = config / "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    notebook_settings.parent.mkdir(parents=True)
    notebook_settings.write_text('{"windowingMode": "none"}')
    folders = {"JUPYTER_CONFIG_DIR": config, "JUPYTER_RUNTIME_DIR": runtime, "IPYTHONDIR": tmp_path / "ipython"}
    folders["JUPYTER_DATA_DIR"] = tmp_path / "data"
    command = ["-c", "from ibayes.cli import main; main()", "notebooks", "course", "--open"]
    server = subprocess.Popen([sys.executable, *command], cwd=tmp_path, env=os.environ | folders)
    try:
        deadline = time.monotonic() + PATIENCE
        while not list(runtime.glob("jpserver-*-open.html")):  # written after the server's description
            assert server.poll() is None, "JupyterLab stopped"
            assert time.monotonic() < deadline, "JupyterLab did not start"
            time.sleep(0.2)
        port = json.loads(next(runtime.glob("jpserver-*.json")).read_text())["port"]
        yield f"http://127.0.0.1:{port}/lab/tree/01_the_problem.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait(PATIENCE)


def test_a_slider_and_the_play_button_change_the_picture(lab, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        page = browser.new_page(viewport={"width": 1300, "height": 900})
        page.set_default_timeout(1000 * PATIENCE)
        page.goto(lab)
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'")
        finished = page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        errors = page.locator(".jp-OutputArea-output[data-mime-type$='stderr']")
        assert finished, errors.all_inner_texts()
        explorers = page.locator(".jp-OutputArea-output").filter(has=page.locator("img.widget-image"))

        explorer = explorers.filter(has=page.locator(".noUi-handle")).first
        picture = explorer.locator("img.widget-image")
        before = picture.screenshot()
        address = picture.get_attribute("src")
        handle = explorer.locator(".noUi-handle").first
        handle.hover()
        page.mouse.down()
        page.mouse.move(handle.bounding_box()["x"] + 60, handle.bounding_box()["y"])
        page.mouse.up()
        expect(picture).not_to_have_attribute("src", address)
        assert picture.screenshot() != before

        stepper = explorers.filter(has=page.locator(".widget-play")).last
        step = stepper.locator(".widget-readout").last
        stepper.get_by_role("button", name="Reset").click()
        expect(step).to_have_text("0")
        stepper.get_by_role("button", name="Step").click()
        expect(step).to_have_text("1")
        address = stepper.locator("img.widget-image").get_attribute("src")
        stepper.locator(".widget-play button").first.click()
        expect(step).not_to_have_text("1")
        expect(stepper.locator("img.widget-image")).not_to_have_attribute("src", address)
        assert not errors.all_inner_texts()
        page.screenshot(path=tmp_path / "lab.png")
        browser.close()
