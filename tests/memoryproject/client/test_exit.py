import subprocess
import sys

# An ending interpreter unwinds the threads that ask to run, which C++ code does not survive.
STILL_LOADING = """
import threading, time
from memoryproject import cli
class Witness:
    def __del__(self, write=__import__("os").write):
        write(1, b"taken down")
witness = Witness()
run = cli._run
def loading(*arguments):
    threading.Thread(target=time.sleep, args=[60], daemon=True).start()
    print("result", end="")
    run(*arguments)
cli._run = loading
cli.main()
"""


def test_a_command_that_ends_while_a_model_loads_keeps_its_output_and_exit_code():
    command = [sys.executable, "-c", STILL_LOADING, "init", "--target", "emacs"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "result")
