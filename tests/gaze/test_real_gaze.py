import numpy as np

from benchmarks.gaze import lund_kappas
from gaitauth.evaluation import metrics
from gaitauth.gaze import GazeRecogniser, gazecom
from gaitauth.gaze.study import read_studies


def test_events_agree_with_both_coders_of_lund2013(real_data):
    kappas = lund_kappas(real_data / "data/gaze/lund2013.zip")
    assert len(kappas) == 4
    assert min(kappas.values()) >= 0.78


def test_viewers_of_gazecom_stills_are_known_on_unseen_images(real_data):
    [study] = read_studies(real_data / "data/gaze/gazecom.zip", folder="static", max_people=4)
    trials, people = np.array(study.trials, dtype=object), np.array(study.people)
    enrols = np.unique(study.stimuli, return_inverse=True)[1] % 2 == 0
    recogniser = GazeRecogniser().fit(trials[enrols], people[enrols])
    assert np.mean(recogniser.predict(trials[~enrols]) == people[~enrols]) >= 0.9
    llrs, own = recogniser.llrs(trials[~enrols]), people[~enrols, None] == recogniser.people
    assert metrics.cllr(llrs[own], llrs[~own]) < 0.6


def test_gazecom_names_tell_person_day_and_stimulus():
    assert gazecom.parse_name("a/V04_bridge_2.90.coord") == ("V04", "day 1", "bridge_2.90")
    assert gazecom.parse_name("C1O1_rep_5_beach.coord") == ("C1O1", "day 1", "beach")
    assert gazecom.parse_name("C1O1_rep_10_ducks_children.coord") == ("C1O1", "day 2", "ducks_children")
    assert gazecom.parse_name("owner/first_look.coord") is None
