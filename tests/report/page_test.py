"""Checks pages against the arithmetic in the comments of known.c and long.c.

page.bats runs it in an empty folder.
"""

import os
import shutil
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from browser import Browser

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CACHES = "--D1=32K,8,64", "--LL=1M,16,64"
MARK = "</script><!--<script>"


def gleipnir(*arguments):
    subprocess.run([os.environ["GLEIPNIR"], *arguments], check=True,
                   stdout=subprocess.DEVNULL)


def build(source):
    """From a copy of the source, which a test may then spoil."""
    shutil.copy(source, ".")
    subprocess.run(["gcc", "-g", "-O1", f"-I{ROOT}/include", source.name,
                    "-o", source.stem], check=True)
    return f"./{source.stem}"


def line_of(text):
    lines = (HERE / "known.c").read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if text in line)


def setUpModule():
    global page
    gleipnir("record", "-o", "known.trace", "--", build(HERE / "known.c"))
    gleipnir("report", *CACHES, "-o", "known.html", "known.trace")
    page = Browser()
    unittest.addModuleCleanup(page.driver.quit)


class PageTest(unittest.TestCase):
    def open(self, *arguments):
        gleipnir("report", *CACHES, "-o", "page.html", *arguments)
        page.driver.get(Path("page.html").resolve().as_uri())

    def assert_says(self, selector, text):
        self.assertIn(text, " ".join(page.texts(selector)))

    def tearDown(self):
        self.assertEqual(page.driver.get_log("browser"), [])


class KnownProgram(PageTest):
    def setUp(self):
        page.driver.get(Path("known.html").resolve().as_uri())

    def test_first_screen(self):
        self.assertEqual(page.texts(".notice"), [])
        self.assert_says(".tile", "Data accesses4,624")
        self.assert_says(".tile", "D1 misses2,561")
        self.assertEqual(
            page.tip("[data-chart=variables] g g:nth-of-type(2)", .5, .5)[2:5],
            ["512 D1 misses", "64 compulsory", "448 conflict"])
        # A range that the program names as its own memory counts as heap.
        self.assertEqual(
            page.tip("[data-chart=segments] g rect:nth-of-type(2)", .5, .5),
            ["global", "4,608 accesses, 99.7%"])
        self.assertEqual(
            page.run("return performance.getEntriesByType('resource')"), [])

    def test_table(self):
        def rows():
            return [row[:3] for row in page.rows("table") if row[1] != "0"]

        items = ["items", "4,096", "2,048"]
        weight = ["item.weight", "2,048", "2,048"]
        count = ["item.count", "2,048", "0"]
        self.assertEqual(rows(), [items, ["grid", "512", "512"],
                                  ["vector<T>", "16", "1"]])
        page.click("#table", "Accesses")
        page.click("#table", "Accesses")
        self.assertEqual([row[0] for row in rows()],
                         ["vector<T>", "grid", "items"])
        page.click("#table", "D1 misses")
        page.click("#table", "items")
        page.click("#table", "item.weight")
        line = [f"known.c:{line_of('].weight')}", "2,048", "2,048"]
        self.assertEqual(rows()[:4], [items, weight, line, count])
        page.find("#table input").send_keys("COUNT")
        self.assertEqual(rows(), [items, count])

    def test_sets(self):
        bars = "#sets rect[fill=transparent]"
        self.assertEqual(page.tip(bars, .5 / 64, .5), [
            "Set 0: 545 misses", "items: 32", "grid: 512", "vector<T>: 1"])
        page.click("#sets", "function")
        self.assertEqual(page.tip(bars, 9.5 / 64, .5),
                         ["Set 9: 32 misses", "main: 32"])
        page.click("header", "LL")
        self.assert_says("#sets text", "each bar sums 4 of the 1,024")

    def test_timeline(self):
        lanes = "#timeline .overlay"
        self.assertEqual(page.texts("#timeline .mark"), [MARK])
        self.assertIn(f"Mark: {MARK}", page.tip(lanes, 512 / 4624, .5))
        self.assertIn("D1 misses: 1k per 1,000 accesses",
                      page.tip(lanes, .05, .5))
        page.drag(lanes, .5, .6)
        self.assertEqual(page.texts("#timeline .mark"), [])
        self.assertLessEqual(
            {"D1 misses: 500 per 1,000 accesses", "Stores: 50 % of accesses"},
            set(page.tip(lanes, .05, .5)))
        page.click("#timeline", "Show the whole run")
        self.assertEqual(page.texts("#timeline .mark"), [MARK])

    def test_heat_maps(self):
        tips = [page.tip("#addresses image", .001, y) for y in (.02, .98)]
        self.assertEqual({tip[0].split()[-1] for tip in tips} - {"vector<T>"},
                         {"items", "grid"})
        page.click("#arrays", "grid")
        matrix = "[data-chart=matrix] image"
        self.assertEqual(page.tip(matrix, 1.5 / 128, 3.5 / 64), [
            "first index 3", "second index 4 to 7", "accesses: 4"])
        self.assertEqual(page.tip(matrix, 2.5 / 128, .5)[2], "accesses: 0")
        # Rows 0 to 36 of the first column come in the first 4624 / 128.
        self.assertEqual(
            page.tip("[data-chart=array] image", .004, 5.5 / 64),
            ["first index 5", "time 0 to 36", "accesses: 1"])

    def test_layout(self):
        self.assertEqual([row[:6] for row in page.rows("layouts")], [
            ["0", "1 B", "char tag", "0", "0", "0"],
            ["1", "7 B", "(hole)", "", "", ""],
            ["8", "8 B", "double weight", "2,048", "0", "2,048"],
            ["16", "44 B", "char name[44]", "0", "0", "0"],
            ["60", "2 B", "short int count", "2,048", "2,048", "0"],
            ["62", "2 B", "(padding)", "", "", ""]])

    def test_evictions(self):
        # All but the last 8 of the grid's 512 lines make way for its own.
        self.assertEqual(
            page.tip("#evictions g g g:nth-of-type(5) rect", .5, .5),
            ["504 evictions, 24.6%", "evictor: grid", "victim: grid"])

    def test_curves(self):
        self.assertIn("all data: 1,089 misses, 23.6%",
                      page.tip("#curves rect[fill=transparent]", .99, .5))
        # From 64 lines to 1023, the grid fits and the items do not.
        self.assertIn("all data: 2,113 misses, 45.7%",
                      page.tip("#curves rect[fill=transparent]", .5, .5))

    def test_source(self):
        row = page.rows("sources")[line_of("+= grid") - 1]
        self.assertEqual(row[:3] + row[5:], ["512", "512", "20.0%", "grid"])
        self.assertIn("/* <b>down</b> &amp; across */", row[4])

    def test_saving(self):
        svg = ElementTree.fromstring(page.save("timeline", "SVG"))
        self.assertLessEqual({MARK, "vector<T>"}, set(svg.itertext()))
        self.assertEqual(page.save("addresses", "PNG")[:4], b"\x89PNG")

    def test_every_choice_draws(self):
        self.assertGreater(page.run("""
            const all = () => document.querySelectorAll(".chooser button");
            for (let i = 0; i < all().length; i++) all()[i].click();
            return all().length"""), 15)
        self.assertNotRegex(page.find("main").get_attribute("outerHTML"),
                            r'[ ">(,]NaN|undefined|Infinity')


class OtherTraces(PageTest):
    def test_advice(self):
        self.open("--", build(ROOT / "examples/advice/pad.c"))
        self.assertRegex(page.texts(".advice summary")[0],
                         r"(?i)pad.*D1 misses \S+ → ")
        self.assert_says(".advice a", "pad.c:")

    def test_long_trace(self):
        self.open("--", build(HERE / "long.c"))
        self.assert_says(".tile", "Data accesses3,145,728")
        self.assert_says("#addresses .note", "random sample of 1 in 4")
        marks = page.run("return data.timeline.marks")
        self.assertLessEqual(len(marks), 4096)
        self.assertEqual(sum(count for _, _, count in marks), (1 << 14) + 1)
        self.assertIn([3 << 18, "quarter", 1], marks)
        sums = page.run("""return Object.fromEntries(data.arrays.map(array =>
            [array.name, d3.sum(cellsOf(array.overTime, 0))]))""")
        self.assertAlmostEqual(sums["rare"] / (1 << 20), 1, delta=.01)
        self.assertAlmostEqual(sums["common"] / (1 << 20), 2, delta=.02)
        self.assertTrue(page.run("""return data.caches.every((cache, i) =>
            cache.misses === d3.sum(data.timeline.misses[i]))"""))

    def test_phases(self):
        self.open("--", build(HERE / "two_loops.c"))
        self.assert_says("#timeline svg text", "0: sparse")
        self.assert_says("#timeline svg text", ": dense")
        boxes = page.run("""return [...document.querySelectorAll(".phase")]
            .map(box => box.getBoundingClientRect().width)""")
        self.assertAlmostEqual(boxes[0] / sum(boxes), 1 / 3, delta=.07)
        self.assertAlmostEqual(boxes[-1] / sum(boxes), 2 / 3, delta=.15)

    def test_empty_trace(self):
        Path("empty.txt").write_text("START PID 1\nX END 1 at 0\n")
        self.open("empty.txt")
        self.assert_says(".notice", "empty.txt holds no accesses")

    def test_trace_without_names(self):
        Path("bare.din").write_text("0 1000\n1 1008\n0 2000\n")
        self.open("bare.din")
        self.assert_says(".notice", "it has no names")
        self.assertEqual(page.rows("table")[0][:3], ["(data)", "3", "2"])
        self.assert_says("#sources", "no source lines")

    def test_spoiled_source(self):
        source = Path("known.c")
        later = Path("known.trace").stat().st_mtime + 10

        def expect(notice):
            self.open("known.trace")
            self.assert_says("#sources .notice", notice)
            self.assertIn(["512", "512"],
                          [row[:2] for row in page.rows("sources")])

        os.utime(source, (later, later))
        expect("newer than the recording")
        source.write_text("int main;\n")
        os.utime(source, (0, 0))
        expect("too short")
        os.truncate(source, 1 << 30)
        expect("larger than 16 MiB")
        source.unlink()
        expect("missing or cannot be read: No such file")
        os.mkfifo(source)
        expect("not a regular file")


class SeveralTraces(PageTest):
    def test_imbalance(self):
        """Each access is to a new line, and so a miss."""
        names = "few", "<b>most", "some"
        for name, lines in zip(names, (10, 60, 20)):
            Path(name).write_text(
                "".join(f"0 {64 * i:x}\n" for i in range(1, lines + 1)))
        self.open(*names)
        self.assertEqual(page.rows("ranks")[0], [
            "all", "", "90", "90", "100.0%", "10", "few", "30", "60",
            "<b>most", "2.00"])
        self.assert_says("#ranks .notice", "about <b>most alone")
        self.assertEqual(page.texts("#overview .tile b")[0], "60")


class Comparison(PageTest):
    def test_delay(self):
        subprocess.run(["gcc", "-g", "-O1", "-DMARKS", f"-I{ROOT}/include",
                        ROOT / "tests/programs/cache/delay.c", "-o", "delay"],
                       check=True)
        gleipnir("record", "-o", "a.trace", "--", "./delay")
        gleipnir("record", "-o", "b.trace", "--", "./delay", "500000")
        gleipnir("diff", "-o", "diff.html", "a.trace", "b.trace")
        page.driver.get(Path("diff.html").resolve().as_uri())
        self.assert_says("h1", "No real change")
        self.assertEqual(page.rows("changes")[0][0], "total")
        [row] = page.rows("alignment")
        self.assertEqual(row[1:3], ["main", "</script>late"])
        in_a, in_b = (int(cell.replace(",", "")) for cell in row[5:7])
        self.assertEqual(in_b - in_a, 1000000)
        self.assertEqual(page.tip(".parting", .5, .9)[0], "Parting 1, in main")
        ElementTree.fromstring(page.save("aligned", "SVG"))


if __name__ == "__main__":
    unittest.main()
