"""The dashboard, in a real browser."""

import signal

from selenium.webdriver.common.by import By

from bench.processes import wait_until

from .browser import Browser
from .running import Case
from .servers import ORDERS, held, new_database

MARKUP = "<script>window.ran = 1</script><img src=x>"


class Dashboard(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        held.callback(cls.browser.driver.quit)

    def open(self, url):
        self.browser.driver.get(url)
        # Or the page would go on asking a port that is no longer the service's.
        self.addCleanup(self.browser.driver.get, "about:blank")

    def click(self, text):
        self.browser.await_text("a", text)
        self.browser.driver.find_element(By.PARTIAL_LINK_TEXT, text).click()

    def test_follows_a_job_from_nothing_to_its_failure(self):
        browser, service = self.browser, self.serve()
        browser.driver.get_log("browser")
        self.open(service.url)
        browser.await_text("pre", "CREATE JOB")
        source = new_database(ORDERS.format(3000))
        service.create_job(source)
        service.sql(f"""CREATE CATALOG outside PROPERTIES ('type' = 'jdbc', 'url' = '{source.url}');
                        DESC outside.public.orders""")
        browser.await_text("td", "outside")
        self.click("shop")
        browser.await_text("#tables tr", "orders\n\tLIVE")
        browser.await_text("#tables td", "3,000")
        browser.await_text("#tasks td", "SUCCESS")
        browser.await_text("#tasks td", "Chunk public.orders:0")
        wait_until(lambda: len(browser.texts("figure .line")) >= 3, "the charts")
        source.sql(f"""DROP PUBLICATION {source.sql('SELECT pubname FROM pg_publication')};
                       DELETE FROM orders""")
        browser.await_text(".notice", "RESYNC JOB")
        browser.await_text(".badge", "NEEDS_ACTION")

        self.assertEqual(browser.driver.get_log("browser"), [])
        for loaded in browser.evaluate("performance.getEntriesByType('resource').map(e => e.name)"):
            self.assertTrue(loaded.startswith(service.url), loaded)
        service.process.send_signal(signal.SIGSTOP)
        browser.await_text("#outage:not([hidden])", "does not answer")

    def test_markup_stays_text_in_every_width_and_scheme(self):
        browser, service = self.browser, self.serve()
        service.create_job(new_database(f'CREATE TABLE "{MARKUP}" (id int PRIMARY KEY)'), MARKUP)
        self.open(service.url)
        self.click(MARKUP)
        browser.await_text("#tables td", MARKUP)
        self.assertEqual(browser.texts("h1"), [MARKUP])
        self.assertEqual(browser.texts("main script, main img"), [])
        self.assertIsNone(browser.evaluate("window.ran"))
        for width in [340, 700, 1400]:
            browser.resize(width)
            self.assertLessEqual(browser.evaluate("document.documentElement.scrollWidth"), width)
        colours = set()
        for scheme in ["dark", "light"]:
            browser.prefer(scheme)
            colours.add(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
        self.assertEqual(len(colours), 2)

    def test_finds_one_of_many_tables_behind_a_login(self):
        browser, service = self.browser, self.serve()
        service.create_job(new_database(
            "".join(f"CREATE TABLE t{number} (id int PRIMARY KEY);" for number in range(130))))
        service.sql("ALTER USER root IDENTIFIED BY 'word'")
        self.open(service.url.replace("//", "//root:word@") + "#job=shop")
        browser.await_text("#tables", "Showing 100 of 130")
        browser.driver.find_element(By.TAG_NAME, "input").send_keys("t99")
        wait_until(lambda: browser.texts("#tables td:first-child") == ["public.t99"], "one table")
        self.assertEqual(browser.evaluate("document.activeElement.value"), "t99")
