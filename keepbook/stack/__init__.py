"""The local stack: real servers and our processes under supervisord."""
