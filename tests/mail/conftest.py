import pytest

from keepbook.demo.mail.servers import Certificates
from storage.settings.mail import mail_settings, sender_accounts
from tests.mail.desk import Desk


@pytest.fixture
def desk(api):
    return Desk(api)


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture
def set_mail(configure):
    def forget():
        mail_settings.cache_clear()
        sender_accounts.cache_clear()

    def change(**values):
        configure(**values)
        forget()

    yield change
    forget()
