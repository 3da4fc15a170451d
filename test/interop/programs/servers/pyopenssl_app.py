"""Its requests take turns on one connection of pyOpenSSL's."""

import os
import sys
from wsgiref.simple_server import make_server

import urllib3.contrib.pyopenssl

urllib3.contrib.pyopenssl.inject_into_urllib3()
pool = urllib3.PoolManager(ca_certs="upstream.pem")


def app(environ, start_response):
    start_response("200 OK", [])
    return [pool.request("GET", os.environ["API"] + environ["PATH_INFO"]).data]


make_server("127.0.0.1", int(sys.argv[1]), app).serve_forever()
