"""The public gait sets: what they hold, their terms, and downloading those that need no login."""

import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pooch
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from gaitauth.datasets.location import locate
from gaitauth.runtime.errors import InputError, ReadError, WriteError

_TIMEOUT_S = 30
_CHUNK_BYTES = 2**16
_UCI = "https://archive.ics.uci.edu"


@dataclass(frozen=True)
class PublicSet:
    """One set. It has a `url` to download, or else `by_hand` says how to get it.

    `sha256` is pinned only once it has been checked against the publisher's file.
    """

    name: str
    contents: str
    terms: str
    credit: str
    page: str
    trains_shipped_model: bool = False
    url: str | None = None
    sha256: str | None = None
    by_hand: str = ""

    @property
    def file_name(self) -> str:
        return self.name + (".tar.gz" if (self.url or "").endswith(".tar.gz") else ".zip")


_SETS = (
    PublicSet(
        "bbmas",
        "117 people, two walks on one day; pocket, 100 Hz",
        "CC BY 4.0 (known second-hand)",
        "Belman et al. 2019, SU-AIS BB-MAS",
        "https://doi.org/10.21227/rpaz-0h66",
        trains_shipped_model=True,
        by_hand="it needs a login; save the download as bbmas.zip",
    ),
    PublicSet(
        "motionsense",
        "24 people, three walks; front pocket, iPhone, 50 Hz",
        "MIT",
        "Malekzadeh et al., IoTDI 2019",
        "https://github.com/mmalekzadeh/motion-sense",
        trains_shipped_model=True,
        url="https://github.com/mmalekzadeh/motion-sense/raw/master/data/A_DeviceMotion_data.zip",
    ),
    PublicSet(
        "wisdm",
        "51 people, one walk; pocket and wrist, 20 Hz",
        "CC BY 4.0 (known second-hand)",
        "Weiss et al., IEEE Access 2019",
        f"{_UCI}/dataset/507",
        trains_shipped_model=True,
        url=f"{_UCI}/static/public/507/wisdm+smartphone+and+smartwatch+activity+and+biometrics+dataset.zip",
    ),
    PublicSet(
        "sisfall",
        "38 people, 15 of them over 60; a sensor on a belt, 200 Hz",
        "CC BY 4.0 (known second-hand, and perhaps only its article's)",
        "Sucerquia, López and Vargas-Bonilla, Sensors 2017",
        "https://doi.org/10.3390/s17010198",
        trains_shipped_model=True,
        by_hand="follow the article's link to SisFall_dataset.zip, and save it as sisfall.zip",
    ),
    PublicSet(
        "selfback",
        "33 people, three paces; sensors on the thigh and the wrist, 100 Hz, no gyroscope",
        "CC BY 4.0 (known second-hand)",
        "Sani, Wiratunga, Massie and Cooper 2017, selfBACK",
        "https://github.com/rgu-selfback/Datasets",
        trains_shipped_model=True,
        url="https://github.com/rgu-selfback/Datasets/archive/HEAD.zip",
    ),
    PublicSet(
        "casale",
        "22 people, one walk outdoors; chest pocket, about 33 Hz, no gyroscope",
        "CC BY 4.0 (the archive's usual terms; unconfirmed)",
        "Casale, Pujol and Radeva 2012",
        f"{_UCI}/dataset/286",
        trains_shipped_model=True,
        url=f"{_UCI}/static/public/286/user+identification+from+walking+activity.zip",
    ),
    PublicSet(
        "nps",
        "23 people, two sessions; front pocket, back pocket and hip, 50 Hz, no gyroscope",
        "none stated",
        "Parker, MSc thesis, Naval Postgraduate School 2014",
        "https://github.com/captamericadevs/GaitData_ProcessingScripts",
        by_hand="convert its walks to nps/<person>/<front-pocket, back-pocket or hip>_<session>.csv "
        "with columns time,ax,ay,az",
    ),
    PublicSet(
        "hapt",
        "30 people, two trials; waist, 50 Hz",
        "no commercial use, by its README",
        "Reyes-Ortiz et al., Neurocomputing 2016",
        f"{_UCI}/dataset/341",
        url=f"{_UCI}/static/public/341/"
        "smartphone+based+recognition+of+human+activities+and+postural+transitions.zip",
    ),
    PublicSet(
        "mcgill",
        "about 20 people, two days; pocket, about 27 Hz, no gyroscope",
        "none stated",
        "Frank, Mannor and Precup",
        "https://www.cs.mcgill.ca/~jfrank8/data/gait-dataset.html",
        url="https://www.cs.mcgill.ca/~jfrank8/data/gait-dataset.tar.gz",
    ),
    PublicSet(
        "brajdic",
        "27 people, up to 7 placements",
        "none known; see its page",
        "Brajdic and Harle, UbiComp 2013",
        "https://www.repository.cam.ac.uk/handle/1810/266947",
        by_hand="convert its walks to brajdic/<person>/<placement>.csv with columns time,ax,ay,az,gx,gy,gz",
    ),
    PublicSet(
        "dsads",
        "8 people, on the ground and a treadmill; sensors at both knees, 25 Hz",
        "CC BY 4.0 (the archive's usual terms; unconfirmed)",
        "Altun, Barshan and Tunçel 2010, Daily and Sports Activities",
        f"{_UCI}/dataset/256",
        by_hand="convert its walks to dsads/<person>/knee-<left or right>_<walk or treadmill>.csv "
        "with columns time,ax,ay,az,gx,gy,gz",
    ),
    PublicSet(
        "oxford",
        "3 people, 6 or 7 placements; about 100 Hz, no gyroscope",
        "CC BY 4.0",
        "The Oxford step counter's optimisation set",
        "https://github.com/Oxford-step-counter/DataSet",
        by_hand="convert its walks to oxford/<person>/<placement>_<number>.csv with columns time,ax,ay,az",
    ),
    PublicSet(
        "idnet",
        "50 people, one or more sessions; front pocket",
        "none known; see its page",
        "Gadaleta and Rossi, Pattern Recognition 2018",
        "https://signet.dei.unipd.it/research/human-sensing/",
        url="https://signet.dei.unipd.it/wearables/IDNet_dataset.tar.gz",
    ),
)
CATALOGUE = {entry.name: entry for entry in _SETS}


def find(name: str) -> PublicSet:
    if name.lower() not in CATALOGUE:
        raise InputError(f"unknown data set {name!r}: choose from {', '.join(CATALOGUE)}")
    return CATALOGUE[name.lower()]


def download(entry: PublicSet, data_dir: Path) -> Path:
    """Fetch a set into `data_dir`, unless it is there. The file appears only once it is whole."""
    if present := locate(entry.name, data_dir):
        return present
    if entry.url is None:
        raise InputError(f"{entry.name} cannot be downloaded for you: {entry.by_hand} ({entry.page})")
    target = data_dir / entry.file_name
    try:
        data_dir.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=data_dir, prefix=".") as folder:
            draft = Path(folder) / entry.file_name
            _fetch(entry, draft)
            draft.replace(target)
    except OSError as error:
        raise WriteError(f"{target}: cannot write: {error.strerror or error}") from error
    return target


def _fetch(entry: PublicSet, draft: Path) -> None:
    advice = f"Try again, or get it from {entry.page} and save it as {entry.file_name}"
    columns = TextColumn(entry.name), BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with draft.open("wb") as file, Progress(*columns, console=Console(stderr=True)) as progress:
        downloader = pooch.HTTPDownloader(
            progressbar=_Bar(progress), chunk_size=_CHUNK_BYTES, timeout=_TIMEOUT_S
        )
        try:
            downloader(entry.url, file, None)
        except OSError as error:  # the errors of `requests` are among them
            raise ReadError(f"{entry.name}: the download failed ({error}). {advice}") from error
    if entry.sha256 and pooch.file_hash(str(draft)) != entry.sha256:
        raise ReadError(f"{entry.name}: the download does not match its checksum. {advice}")
    if not (zipfile.is_zipfile if draft.suffix == ".zip" else _is_tar)(draft):
        raise ReadError(f"{entry.name}: {entry.url} sent something other than the archive. {advice}")


def _is_tar(path: Path) -> bool:
    try:
        return tarfile.is_tarfile(path)
    except EOFError:
        return False


class _Bar:
    """A rich progress bar behind the interface that pooch drives."""

    def __init__(self, progress: Progress) -> None:
        self.total = 0
        self._progress = progress
        self._task = progress.add_task("", total=None)

    def update(self, count: int) -> None:
        self._progress.update(self._task, advance=count, total=self.total or None)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        self._progress.refresh()
