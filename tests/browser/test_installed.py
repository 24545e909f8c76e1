import os
import subprocess
import sys
import zipfile

from benchmarks.installation import build_wheel, score_a_round_of_the_demo


def test_the_wheel_has_all_that_the_demo_needs(browser, tmp_path):
    with zipfile.ZipFile(build_wheel(tmp_path)) as wheel:
        wheel.extractall(site := tmp_path / "site")
    env = os.environ | {"PYTHONPATH": str(site)}
    code = "from annotate.services import demo; print(demo.APP_FOLDER)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env, text=True).startswith(str(site))
    score_a_round_of_the_demo(browser, [sys.executable, "-m", "annotate"], tmp_path, env=env)
