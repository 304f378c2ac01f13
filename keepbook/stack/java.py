"""Java, and libraries from Maven Central. Java and Maven come from PATH where they fit, else from conda-forge."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from keepbook.output import err
from keepbook.stack import packages

VERSIONS = ("17", "21")
COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>keepbook</groupId><artifactId>libraries</artifactId><version>1</version>
<dependencies><dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency></dependencies>
</project>
"""
REPORT_EVERY = 100


def _home_on_path() -> Path | None:
    if not (program := shutil.which("java")):
        return None
    command = [program, "-XshowSettings:properties", "-version"]
    said = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    found = dict(re.findall(r"(java\.home|java\.specification\.version) = (.+)", said))
    return Path(found["java.home"]) if found.get("java.specification.version") in VERSIONS else None


def home() -> Path:
    return _home_on_path() or packages.install("Java", "openjdk=17") / "lib" / "jvm"


def libraries(what: str, coordinates: str, java_home: Path) -> Path:
    """The folder that holds `group:artifact:version` and all that it needs to run, fetched if need be."""
    folder = packages.programs() / coordinates.replace(":", "-")
    if not (folder / ".complete").exists():
        maven = shutil.which("mvn") or str(packages.install("Maven", "maven=3.9", "openjdk=17") / "bin" / "mvn")
        with packages.fetching(what):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not (folder / ".complete").exists():
                    (folder / "pom.xml").write_text(POM.format(*coordinates.split(":")), "utf-8")
                    _copy(what, maven, java_home, folder)
                    (folder / ".complete").touch()
    return folder / "lib"


def _copy(what: str, maven: str, java_home: Path, folder: Path) -> None:
    err.print(f"Fetching {what} from Maven Central ...")
    shutil.rmtree(folder / "lib", ignore_errors=True)
    command = [maven, "--batch-mode", "--strict-checksums", "--update-snapshots", COPY, "-DincludeScope=runtime"]
    command += ["-DoutputDirectory=lib", "-Dmdep.prependGroupId=true", f"-Dmaven.repo.local={folder / 'downloads'}"]
    environ = {**os.environ, "JAVA_HOME": str(java_home)}
    files, errors = 0, []
    with subprocess.Popen(
        command, cwd=folder, env=environ, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        for line in process.stdout or ():
            if line.startswith("[ERROR]"):
                errors.append(line.removeprefix("[ERROR]").strip())
            elif "Downloaded from" in line and (files := files + 1) % REPORT_EVERY == 0:
                err.print(f"  {files} files so far")
    if process.returncode:
        raise OSError(" ".join(errors[:2]) or f"Maven ended with status {process.returncode}")
    shutil.rmtree(folder / "downloads", ignore_errors=True)
