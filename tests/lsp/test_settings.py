from tests.support.editor import Editor


def test_settings_of_the_wrong_kind_are_refused_and_the_server_goes_on():
    with Editor() as editor:
        editor.initialize()
        editor.notify("workspace/didChangeConfiguration", {"settings": {"nm": {"lint": "yes"}}})
        assert editor.diagnostics("untitled:a", "fn main() {}") == []
        (shown,) = (n["params"] for n in editor.notices if n.get("method") == "window/showMessage")
        assert shown["message"].startswith("NM-SERVER-008")
        assert "lint" in shown["message"]
