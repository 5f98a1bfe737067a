import os
import subprocess
import sys


def test_onnxruntime_makes_no_device_id_or_outbox(tmp_path):
    # It also keeps quiet where variables such as CI are set, so none is passed on.
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", "import retrieval, onnxruntime"], env=env, check=True)
    assert list(tmp_path.iterdir()) == []
