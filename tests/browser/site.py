"""The steps that browser tests share."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from django.test import Client
from playwright.sync_api import Page

PASSWORD = "a roof and a slope"


@dataclass
class Site:
    page: Page
    url: str

    def open(self, path):
        self.page.goto(self.url + path)

    def sign_in(self, user):
        """Gives the browser their session, and opens no page."""
        client = Client()
        client.force_login(user)
        self.page.context.clear_cookies()
        self.page.context.add_cookies(
            [
                {"name": name, "value": cookie.value, "url": self.url}
                for name, cookie in client.cookies.items()
            ]
        )

    def sign_in_by_the_form(self, user):
        user.set_password(PASSWORD)
        user.save()
        self.page.context.clear_cookies()
        self.open("/accounts/login/")
        self.page.get_by_label("Login").fill(user.username)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.page.get_by_role("button", name="Sign In").click()
        self.page.get_by_role("button", name="Sign out").wait_for()

    def sign_up(self, username):
        self.open("/accounts/signup/")
        self.fill({"Username:": username, "Email:": f"{username}@example.com"})
        for box in self.page.locator("[type=password]").all():
            box.fill(PASSWORD)
        self.press("Sign Up")

    def press(self, name):
        with self.page.expect_navigation():
            self.page.locator("main").get_by_role("button", name=name).click()

    def follow(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("link", name=name, exact=True).first.click()

    def fill(self, values):
        for label, value in values.items():
            self.page.get_by_label(label, exact=True).fill(str(value))

    def join(self, link, username):
        """As a newcomer."""
        self.page.context.clear_cookies()
        self.page.goto(self.url + urlsplit(link).path)
        self.page.get_by_label("Username").fill(username)
        for box in self.page.locator("[type=password]").all():
            box.fill(PASSWORD)
        self.press("Make an account and join")
