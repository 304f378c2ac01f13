from domain.mail import events, recognition
from tasks.handlers import Handler, each

HANDLERS = [Handler(events.MAIL_RECEIVED, each(recognition.read))]
