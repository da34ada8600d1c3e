import typer

from gaitauth.cli import build_app, main


def single_options(command, path=()):
    for name, each in getattr(command, "commands", {}).items():
        yield from single_options(each, (*path, name))
    for option in command.get_params(command.context_class(command)):
        if option.param_type_name == "option" and not (option.multiple or option.is_flag):
            yield path, option


def test_no_command_drops_a_repeated_option(capsys):
    first_of_each = {}
    for path, option in single_options(typer.main.get_command(build_app())):
        first_of_each.setdefault(path, option)
    assert len(first_of_each) > 15
    for path, option in first_of_each.items():
        assert main([*path, option.opts[0], "1", f"{option.opts[0]}=2"]) == 2
        assert f"{option.opts[0]} is given more than once" in capsys.readouterr().err


def test_both_spellings_and_the_readers_options_count(capsys):
    for options in (["--out", "a", "-o", "b"], ["--acc-unit", "g", "--acc-unit", "mg"]):
        assert main(["train", *options]) == 2
        assert f"{options[0]} is given more than once" in capsys.readouterr().err
