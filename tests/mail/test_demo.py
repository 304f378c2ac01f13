def test_one_command_shows_the_whole_path(stack):
    shown = stack.run("mail", "demo").stdout
    for words in ("壹佰万元整", "1000000.00", "990001", "To: client@client.example", "Your order is confirmed"):
        assert words in shown
