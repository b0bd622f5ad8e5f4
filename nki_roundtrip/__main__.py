from nki_roundtrip.cli import main

main(prog_name="nki-roundtrip")
