"""The guide's settings, with a real nginx on loopback."""

import asyncio
import os
import re
import shutil
import socket
import ssl
import subprocess
import time
import tomllib

import aiohttp
import pytest

from hcai_bench.study.recruitment import Recruitment
from support.paths import ROOT
from support.remote import Remote, solo_study
from support.server import serving
from support.stored import everything_in

GUIDE = (ROOT / "docs/guides/online.md").read_text()
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
PROLIFIC, SONA = re.findall(r"```toml\n(.*?)```", GUIDE, re.DOTALL)


def test_the_guides_sona_table_grants_credit():
    recruitment = Recruitment.parse(tomllib.loads(SONA)["recruitment"])
    recruitment.require_credit()
    assert recruitment.exit_for("completed", "123").url.endswith("survey_code=123")


def start_nginx(folder, port, upstream):
    site = re.search(r"```nginx\n(.*?)```", GUIDE, re.DOTALL)[1].replace("/etc/ssl/lab", str(folder))
    site = site.replace("443", f"127.0.0.1:{port}").replace("http://127.0.0.1:8000/", upstream)
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{{temporary} {site}}}"
    )
    certificate = "-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    command = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes {certificate}"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    nginx = subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "startup.log"])
    while nginx.poll() is None:
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                return nginx
        time.sleep(0.02)
    raise AssertionError((folder / "startup.log").read_text())


@pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl")
def test_a_study_runs_behind_the_guides_nginx_site(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    origin, study, proxy = f"https://127.0.0.1:{port}", tmp_path / "study.toml", tmp_path / "proxy"
    study.write_text(solo_study(more=PROLIFIC).replace("Placeholder", "I agree to take part."))
    proxy.mkdir()

    async def take_part(token):
        trusted = ssl.create_default_context(cafile=proxy / "fullchain.pem")
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=trusted)) as http:
            page = await http.get(f"{origin}/cats?PROLIFIC_PID=worker7")
            assert page.status == 200 and page.cookies["hcai"]["secure"]
            script = re.search(r'<script[^>]* src="(.*?)"', await page.text())[1]
            assert (await http.get(page.url.join(aiohttp.client.URL(script)))).content_type == "text/javascript"
            cookie, headers = page.cookies["hcai"].value, {"Origin": origin}
            browser = Remote(f"{origin}/cats/", "?PROLIFIC_PID=worker7", cookie, headers=headers, ssl=trusted)
            assert (await browser.play())["code"] == "C1AAAAAA"
            await browser.close()
            status = await http.get(f"{origin}/cats/admin/status", headers={"Authorization": f"Bearer {token}"})
            assert (await status.json())["link"] == origin + "/cats/?PROLIFIC_PID={{%PROLIFIC_PID%}}"

    with serving(study, tmp_path / "out", f"{origin}/cats/") as server, start_nginx(proxy, port, server.url) as nginx:
        try:
            asyncio.run(take_part(server.token))
        finally:
            nginx.terminate()
    assert "worker7" not in everything_in(proxy)
