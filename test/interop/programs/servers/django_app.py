import os
import uuid

import httpx
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.core.wsgi import get_wsgi_application
from django.http import JsonResponse
from django.urls import path

settings.configure(
    ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="x", MIDDLEWARE=["django.middleware.gzip.GZipMiddleware"]
)


def ask(request, count):
    answer = httpx.get(f"{os.environ['API']}/{request.POST['question']}").text
    response = JsonResponse({"answer": answer * (100 // count), "from": request.META["REMOTE_ADDR"]})
    response.set_cookie("sessionid", uuid.uuid4().hex, max_age=60)
    return response


urlpatterns = [path("ask/<int:count>", ask)]
wsgi, asgi = get_wsgi_application(), get_asgi_application()
