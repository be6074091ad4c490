import os

from PySide6.QtWidgets import QComboBox

from ui.plugins import PluginDialog


def test_a_plugin_is_loaded_and_run_without_entering_the_windows_process(
    qtbot, window, answer, tmp_path
):
    log = tmp_path / "processes"
    source = f"import os\nprint(os.getpid(), file=open({str(log)!r}, 'a'), flush=True)\n"
    (tmp_path / "mine.py").write_text(f"{source}from Crypto.Cipher.CAST import *")
    page = window("Benchmark")

    def load(dialog):
        dialog.source.setText(str(tmp_path / "mine.py"))
        dialog.load.click()

    answer(PluginDialog, load)
    page.window().menus.actions["Load your own cipher…"].trigger()
    assert "mine" in page.form.plan().ciphers
    page.form.ciphers.show_choice(["mine"], {})
    with qtbot.waitSignal(page.control.stopped, timeout=120_000):
        page.run()
    measured = page.workspace.results[0].measurements
    assert {(m.case.implementation, m.status) for m in measured} == {("plugin:mine", "ok")}
    assert str(os.getpid()) not in log.read_text().split()

    def offered(title, name):
        boxes = page.window().show_page(title).findChildren(QComboBox)
        return any(box.findData(name) >= 0 for box in boxes)

    assert offered("Modes", "mine")
    assert not offered("Modes", "hpke-p256")
    assert not offered("Files", "mine")
    assert not offered("Files", "hpke-p256")


def test_a_refusal_stays_in_the_dialog(qtbot, workspace):
    dialog = PluginDialog(None, workspace)
    qtbot.addWidget(dialog)
    assert not dialog.load.isEnabled()
    dialog.source.setText("json")
    dialog.load.click()
    qtbot.waitUntil(lambda: "lacks PEP 272's" in dialog.banner.text(), timeout=30_000)
    assert dialog.load.isEnabled()
    assert not workspace.catalogue.plugins
