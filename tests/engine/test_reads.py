"""One audit hook serves every watcher of files."""

import os
import threading

from animalcule.engine.files.reads import Access, watching


def test_watchers_nest_and_hear_only_their_own_thread(tmp_path):
    file, outer, inner = tmp_path / "data.txt", [], []
    with watching(lambda *heard: outer.append(heard)):
        file.write_text("1")
        with watching(lambda *heard: inner.append((*heard, file.read_text()))):
            file.read_text()
        os.listdir(tmp_path)
        other = threading.Thread(target=file.read_text)
        other.start()
        other.join()
    file.read_text()
    assert inner == [(Access.READ, str(file), "1")]
    assert outer == [
        (Access.WRITE, str(file)),
        (Access.READ, str(file)),
        (Access.LIST, str(tmp_path)),
    ]
