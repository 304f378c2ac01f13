from domain.forgetting.subjects import Subject
from domain.working import memory

SUBJECT = Subject("working", clean=memory.clean)
