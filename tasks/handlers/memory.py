from domain.delivery import events
from domain.memory import episodes, learning
from domain.memory.events import EPISODE_REQUESTED
from domain.profile import building
from storage.models import language
from tasks.handlers import Handler, each

READING_BATCH = 1 if language.configured() else 50

HANDLERS = [
    Handler(events.EXTRACTION_REQUESTED, learning.learn, READING_BATCH),
    Handler(events.CANDIDATE_REQUESTED, learning.learn, READING_BATCH),
    Handler(EPISODE_REQUESTED, episodes.extract, min(READING_BATCH, episodes.EPISODES_A_BATCH)),
    Handler(events.PROFILE_REBUILD_REQUESTED, building.rebuild_requested, batch=100),
    Handler(events.VOCABULARY_CHANGED, each(building.vocabulary_changed)),
]
