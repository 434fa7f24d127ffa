"""The page while the index and the server come and go."""

import re
import string

from playwright.sync_api import expect

from tests.support.pictures import page, shot
from tests.support.serving import fill, running
from tests.support.sites import write_site


def test_a_crawl_shows_in_the_page_while_it_runs(tab, tmp_path, site_server):
    write_site(tmp_path / "site", 400)
    (tmp_path / "site/images/1.jpg").unlink()
    site = site_server(tmp_path / "site")
    with running("index", site.url, "--index", tmp_path / "index", "--delay", 0.4, "--serve") as server:
        tab.goto(server.link)
        expect(tab.locator("#activity")).to_contain_text("Indexing")
        expect(tab.locator(".tile").first).to_be_visible()
        expect(tab.locator(".tile")).not_to_have_count(tab.locator(".tile").count())

        tab.locator(".tile").first.click()
        tab.get_by_text("Why this caption").click()
        expect(tab.get_by_role("list", name="Main factors").first).to_contain_text("+")
        tab.get_by_role("button", name="Close").click()

        tab.get_by_role("link", name="Status").click()
        expect(tab.get_by_role("progressbar")).to_be_visible()
        expect(tab.locator(".card table")).to_contain_text("404")
        tab.get_by_text("Which ones").click()
        expect(tab.locator(".problems")).to_contain_text("images/1.jpg")
        tab.get_by_label("A site to index").fill(str(tmp_path))
        tab.keyboard.press("Enter")
        expect(tab.get_by_text("is not an http or https URL")).to_be_visible()


def test_an_empty_index_and_a_stopped_server_say_what_to_do(tab, tmp_path):
    with running("serve", "--index", fill(tmp_path)) as server:
        tab.goto(server.url)
        expect(tab.locator("#message")).to_contain_text("cutline index SOURCE")
        fill(tmp_path, page("a", shot("one", "A heron"), shot("two", "A crane")))
        expect(tab.locator(".tile")).to_have_count(2)
    tab.get_by_role("searchbox").fill("heron")
    expect(tab.locator("#message")).to_contain_text("cutline serve is still running")
    with running("serve", "--index", tmp_path, "--port", re.search(r":(\d+)/", server.url)[1]):
        expect(tab.locator("mark")).to_have_text("heron")


def test_a_token_of_any_signs_and_a_numbered_host(tab, tmp_path):
    token = f"{string.punctuation}%41"
    place = fill(tmp_path, page("http://[2001:db8::1]:8080/a", shot("one", "A heron")))
    with running("serve", "--index", place, "--token", token) as server:
        tab.goto(f"{server.url}#token={token}")
        expect(tab.get_by_role("link", name="Review")).to_be_visible()
        expect(tab.locator(".tile .source")).to_have_text("[2001:db8::1]")
