"""A real model on loopback, for the opt-in tests. It proves the protocol, and says nothing of a judge's quality.

Needs `ollama` on PATH (conda-forge has a CPU build). The model, 270 MB, comes from the Hugging Face Hub.
"""

import os
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest
from tenacity import retry, stop_after_delay, wait_fixed

from itemlint.cli.prefect_server import free_port

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
_FILES = ["*.json", "*.txt", "model.safetensors"]
_CHAT_TEMPLATE = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)


@retry(stop=stop_after_delay(60), wait=wait_fixed(0.25), reraise=True)
def _wait_for(url):
    httpx.get(url, trust_env=False).raise_for_status()


def _write_modelfile(folder):
    from huggingface_hub import snapshot_download

    snapshot = Path(snapshot_download(REPOSITORY, allow_patterns=_FILES, ignore_patterns=["*/*"]))
    # Ollama refuses the links of which the Hub's cache is made.
    shutil.copytree(snapshot, folder / "weights")
    lines = ["FROM ./weights", f'TEMPLATE """{_CHAT_TEMPLATE}"""', "PARAMETER num_ctx 8192"]
    (folder / "Modelfile").write_text("\n".join(lines))


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    """An entry for `judges:` or `models:`."""
    if not (program := shutil.which("ollama")):
        pytest.skip("needs ollama on PATH")
    folder, url = tmp_path_factory.mktemp("ollama"), f"http://127.0.0.1:{free_port()}"
    _write_modelfile(folder)
    env = os.environ | {"HOME": str(folder), "OLLAMA_MODELS": str(folder / "models")}
    env |= {"OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1"}
    with (folder / "log").open("w") as log, pytest.MonkeyPatch.context() as patch:
        # LiteLLM asks Ollama about the model, and would do so at the default port.
        patch.setenv("OLLAMA_API_BASE", url)
        server = subprocess.Popen([program, "serve"], env=env, stdout=log, stderr=log)
        try:
            _wait_for(url)
            subprocess.run([program, "create", "smol"], cwd=folder, env=env, stdout=log, stderr=log, check=True)
            yield {"model": "ollama_chat/smol", "name": "smol", "api_base": url}
        finally:
            server.terminate()
            server.wait(30)
