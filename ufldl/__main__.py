from ufldl.cli import main

main(prog_name="ufldl")
