from keepbook.stack import packages
from keepbook.stack.home import Home
from keepbook.stack.parts import Process, Server
from keepbook.stack.servers import answers
from storage import cache


def prepare(home: Home) -> Process:
    program = packages.install("Redis", "redis-server=8") / "bin" / "redis-server"
    port, password = home.port("redis"), home.secret("redis")
    # Nothing in Redis has to survive, and nothing saved means no customer text on disk.
    config = home.write("redis.conf", f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\nhz 100\n')
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    return Process("redis", [str(program), str(config)], answers(cache.ping), {SERVER.setting: url})


SERVER = Server("KEEPBOOK_REDIS_URL", prepare)
