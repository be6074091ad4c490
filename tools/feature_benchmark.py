"""How long each feature takes, through the command line and through the window.

xvfb-run -a python tools/feature_benchmark.py [PART...]

The parts are commands, runs, start, window, coming_back, pages and endurance.
The Modes page, power traces and file encryption have finer benchmarks beside this one.
"""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from functools import cache, partial
from pathlib import Path

import psutil
from driver import DrivenWindow, command, own_home, random_file
from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QInputDialog
from trace_benchmark import write_trace

from benchmark.plan.definition import Plan
from benchmark.plan.inputs import Input, sized_input
from benchmark.plan.presets import preset_plan
from benchmark.results.records import load_results, save_results
from ciphers.plugins.probe import probe
from energy.cores import CORES
from energy.profiles import custom
from samples import example_rounds
from samples.catalogue import SAMPLES
from ui.charts.look import ChartLook
from ui.export.figures import save_figure
from ui.pages.energy.page import VIEWS
from ui.pages.energy.sensor_view import SensorView
from ui.pages.energy.trace_view import TraceView
from ui.tasks import DRAWING, once

_SHOW_AND_LEAVE = """
import os
from PySide6.QtCore import QTimer
from ui.window import MainWindow
MainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
from app.cli import main
main()
"""


@cache
def the_window() -> DrivenWindow:
    return DrivenWindow()


@cache
def saved_runs(folder: Path) -> tuple[Path, Path]:
    """The default run, and its cases copied onto enough inputs to make over 5,000."""
    small, large = folder / "small.json", folder / "large.json"
    command("run", "--sample", "text,audio,picture,video", "--out", small)
    results = load_results(small)
    copies = range(-(-5000 // len(results.measurements)))
    inputs = tuple(
        replace(item, id=f"{item.id}{n}", label=f"{item.kind}-{n}.bin", origin="file")
        for n in copies
        for item in results.plan.inputs
    )
    measurements = tuple(
        replace(
            each, case=replace(each.case, input=f"{each.case.input}{n}"), group=4 * n + each.group
        )
        for n in copies
        for each in results.measurements
    )
    save_results(
        replace(results, plan=replace(results.plan, inputs=inputs), measurements=measurements),
        large,
    )
    return small, large


def mixed_folder(folder: Path, count: int) -> Path:
    generator, mixed = random.Random(count), folder / f"mixed-{count}"
    mixed.mkdir(exist_ok=True)
    for number in range(count):
        random_file(
            mixed / f"{number}.bin", int(10 ** generator.uniform(2, 6 if count < 100 else 3))
        )
    return mixed


def trace_file(folder: Path, rows: int) -> Path:
    write_trace(path := folder / f"trace-{rows}.csv", rows, "plain")
    return path


def commands(folder: Path) -> None:
    small, large = saved_runs(folder)
    (folder / "password").write_text("a password")
    secret = ("--password-file", folder / "password", "--force")
    note, film = random_file(folder / "note", 3001), random_file(folder / "film", 237_000_001)
    exports = {
        "a PDF": ["x.pdf"],
        "a CSV": ["x.csv"],
        "a report": ["x.html"],
        "a pivot": ["x.tex", "--pivot"],
        "samples": ["samples.csv", "--samples"],
    }
    jobs = {
        "--help": ["--help"],
        "info": ["info"],
        "verify": ["verify"],
        "run --dry-run, 5,000 files": ["run", mixed_folder(folder, 5000), "--dry-run"],
        **{
            f"export {kind}, {cases} cases": ["export", path, "--out", folder / out, *options]
            for kind, (out, *options) in exports.items()
            for cases, path in (("48", small), ("5,040", large))
        },
        "encrypt, 3 KB": ["encrypt", note, "--out", folder / "note.cbx", *secret],
        "encrypt, 237 MB": ["encrypt", film, "--out", folder / "film.cbx", *secret],
        "decrypt, 237 MB": ["decrypt", folder / "film.cbx", "--out", folder / "back", *secret],
        "picture": ["picture", SAMPLES["picture"].path, "--out", folder / "p.png"],
        "picture --statistics": ["picture", "--statistics", folder / "statistics.csv"],
        "picture --key-stream, 125 MB": [
            "picture",
            "--key-stream",
            folder / "k.bin",
            "--size",
            "125MB",
        ],
        "sensor": ["sensor", "--packet", 51, "--out", folder / "sensor.png"],
        "tradeoff": ["tradeoff", small, "--out", folder / "t.png"],
        "trace, 10,000 rows": ["trace", trace_file(folder, 10**4)],
    }
    print("Command line, whole process, median of 3")
    for name, arguments in jobs.items():
        print(
            f"  {name:34} {statistics.median(command(*arguments) for _ in range(3)):6.2f} s",
            flush=True,
        )


def runs(folder: Path) -> None:
    """Time the same plans on the command line and in the window. The first try may compile."""
    note, film = random_file(folder / "note", 3001), random_file(folder / "film", 237_000_001)
    rounds = Path(example_rounds.__file__)
    plans = {
        "the six, one sample": [],
        "the six, 10 mixed files": [mixed_folder(folder, 10)],
        "AES, 237 MB": [film, "--cipher", "aes"],
        "every cipher, 3 KB": [note, "--cipher", "all"],
        "the packets preset": ["--preset", "packets"],
        "AES-GCM, 237 MB in 51 B": [film, "--cipher", "aes", "--mode", "gcm", "--packet", 51],
        "the six on a board, 3 KB": [note, "--device", "nrf52832"],
        "the six on a board, 237 MB": [film, "--device", "nrf52832"],
        "lightweight, three cores": [note, "--preset", "lightweight", "--device", ",".join(CORES)],
        "HPKE, ML-KEM and RSA": ["--cipher", "hpke-p256,hpke-mlkem768,rsa-hybrid"],
        "AES and a plug-in's rounds": ["--cipher", "aes", "--plugin", rounds],
    }
    ui, saved = the_window(), folder / "run.json"
    ui.main.workspace.add_plugin(probe(str(rounds)))
    print("Runs: the command's first try and its median of 3 more, and then the window")
    for name, options in plans.items():
        first, *later = (command("run", *options, "--out", saved) for _ in range(4))
        cases = len(load_results(saved).measurements)
        print(f"{name}, {cases} cases: {first:.2f} s, then {statistics.median(later):.2f} s")
        ui.wait(ui.settled, partial(ui.benchmark.documents.open_plan, saved))
        timed("in the window", ui.benchmark.run)
        assert len(ui.main.workspace.results[0].measurements) == cases


def start(folder: Path) -> None:
    def until_painted() -> float:
        began = time.perf_counter()
        subprocess.run([sys.executable, "-P", "-c", _SHOW_AND_LEAVE], check=True)
        return time.perf_counter() - began

    print(
        f"Window up: {statistics.median(until_painted() for _ in range(5)):.2f} s, median of 5",
        flush=True,
    )
    # A window keeps its folder of kernels, so the one without kernels has a process of its own.
    cold = {**os.environ, "CIPHERBENCH_KERNEL_CACHE": str(folder / "no-kernels-yet")}
    subprocess.run([sys.executable, __file__, "first_run"], env=cold, check=True)


def first_run(_folder: Path) -> None:
    timed("default run, compiling", the_window().benchmark.run)


def timed(name: str, act: Callable[[], object], done: Callable[[], object] | None = None) -> None:
    ui = the_window()
    seconds = ui.wait(done or ui.settled, act)
    print(f"  {name:34} {seconds:6.2f} s, longest stall {1000 * ui.stall:4.0f} ms", flush=True)


def window(folder: Path) -> None:
    ui, (small, large) = the_window(), saved_runs(folder)
    page, view = ui.benchmark, ui.benchmark.results
    print("Window, from the click until all is drawn")
    page.form.show_plan(preset_plan("ciphers"), {})
    for _ in range(3):
        timed("default run", page.run)
    page.form.show_plan(Plan((sized_input(10**8),), ("3des",)), {})
    ui.wait(lambda: page.panel.bar.value() > 0, page.run)
    timed("cancel", page.control.cancel, lambda: not page.control.running)
    for name, path in (("48", small), ("5,040", large)):
        timed(f"open {name} cases", partial(page.documents.open_results, [path]))
        timed("  sort", partial(view.table.sortByColumn, 5, Qt.SortOrder.DescendingOrder))
        timed("  another metric", partial(view.controls.metric.bar.setCurrentIndex, 1))
        timed("  another voltage", partial(page.workspace.set_profile, custom(1.05, 5, None)))
        timed("  filter", partial(view.filter.setText, "aes rc6"))
        export = partial(save_figure, view.chart.drawing, ChartLook(), folder / "x.pdf")
        timed("  export a PDF", partial(once(page, DRAWING, print).submit, export, id))
        view.controls.metric.set_value("throughput")
        ui.wait(ui.settled, view.filter.clear)
    timed("add 5,000 files", partial(page.form.inputs.add_paths, [mixed_folder(folder, 5000)]))
    ui.wait(ui.settled, partial(page.documents.open_results, [small]))
    for title in ui.main.rail:
        if title != "Benchmark":
            timed(f"first visit to {title}", partial(ui.main.show_page, title))


def coming_back(folder: Path) -> None:
    ui = the_window()
    page, view, documents = ui.benchmark, ui.benchmark.results, ui.benchmark.documents

    def show_table(name: str) -> None:
        view.which_table.set_value(name)
        view.refresh()

    def rename() -> None:
        QTimer.singleShot(0, lambda: page.window().findChildren(QInputDialog)[-1].accept())
        ui.main.run_status.rename.click()

    ui.main.show_page("Benchmark")  # A page that is out of sight draws nothing.
    print("Coming back to a saved run, from the click until all is drawn")
    for path in saved_runs(folder):
        run, later = load_results(path), path.with_stem(f"{path.stem}-later")
        save_results(replace(run, started=run.started + timedelta(days=7)), later)
        timed(f"open {len(run.measurements):,} cases", partial(documents.open_results, [path]))
        timed("  rename", rename)
        timed("  list the filter's values", view.pick.click)
        timed("  click a value", view.pick.chips["Cipher"].buttons["cipher=aes"].click)
        view.pick.popup.hide()
        ui.wait(ui.settled, view.filter.clear)
        timed("  the chart's numbers", partial(show_table, "pivot"))
        ui.wait(ui.settled, partial(show_table, "cases"))
        view.chart.options_changed.emit()
        view.chart.exported.emit(folder / "figure.pdf")
        ui.wait(ui.settled)
        timed("  an exported figure", page.figures.menu.actions()[0].trigger)
        timed("  copy the figure's command", page.commands.copy_figure)
        page.form.show_plan(replace(run.plan, inputs=made_inputs(len(run.plan.inputs))), {})
        ui.wait(ui.settled)
        timed("  copy the plan's command", page.commands.copy_plan)
        timed("  compare two runs", partial(documents.open_results, [later], beside=True))


def made_inputs(count: int) -> tuple[Input, ...]:
    return tuple(sized_input(1000 + n) for n in range(count))


def pages(folder: Path) -> None:
    ui = the_window()
    print("The other pages, from the click until all is drawn")
    ui.wait(ui.settled, partial(ui.benchmark.documents.open_results, [saved_runs(folder)[1]]))
    energy = ui.main.show_page("Energy")
    for kind in (*VIEWS[1:], VIEWS[0]):
        timed(f"{kind.title}, 5,040 cases", partial(energy.show_view, kind))
    sensor = energy.show_view(SensorView)
    ui.wait(ui.settled)
    timed("emulate a sensor's ciphers", sensor.start.click)
    trace = energy.show_view(TraceView)
    for rows in (10**4, 3 * 10**6):
        timed(f"open a trace of {rows:,} rows", partial(trace.open, trace_file(folder, rows)))

    files = ui.main.show_page("Files")
    for size in (3001, 237_000_001):
        plain = random_file(folder / f"secret-{size}", size)
        for verb, path in (("encrypt", plain), ("decrypt", f"{plain}.aes-256-gcm.cbx")):
            ui.wait(ui.settled, partial(files.queue.add, [Path(path)]))
            files.form.password.edit.setText("a password")
            files.form.repeat.setText("a password")
            timed(f"{verb} {size:,} bytes", files.start_button.click, lambda: not files.busy_with())
            assert not files.queue.paths, files.history.banner.text()

    studies = ui.main.show_page("Studies")
    ui.wait(ui.settled, partial(studies.chooser.choose, "ecc"))
    timed("the study ecc", studies.panel.button.click)


def endurance(_folder: Path) -> None:
    ui, process = the_window(), psutil.Process()
    page = ui.main.menus.benchmark()
    page.form.show_plan(
        Plan((sized_input(4096),), ("aes",), implementations=("openssl",), effort="quick"), {}
    )
    for number in range(1, 201):
        ui.wait(ui.settled, page.run)
        if number in (10, 50, 100, 150, 200):
            memory, children = process.memory_info().rss / 1e6, len(process.children())
            threads = process.num_threads()
            print(f"After {number} runs: {memory:.0f} MB, {threads} threads, {children} children")


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (commands, runs, start, window, coming_back, pages, endurance)
    }
    with own_home() as scratch:
        for chosen in sys.argv[1:] or parts:
            {**parts, "first_run": first_run}[chosen](scratch)
