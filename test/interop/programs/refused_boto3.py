"""Usage: refused_boto3.py ORIGIN. Makes a call in each of AWS's protocols, and prints each error."""

import json
import sys

import boto3
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import ClientError

session = boto3.Session("AKIDMADEUP", "made-up-secret", region_name="us-east-1")
CALLS = [
    ("dynamodb", "list_tables", {}, None),
    ("sqs", "list_queues", {}, None),
    ("bedrock-runtime", "converse", {"modelId": "m", "messages": []}, None),
    ("lambda", "list_functions", {}, None),
    ("sts", "get_caller_identity", {}, None),
    ("ec2", "describe_regions", {}, None),
    ("route53", "list_hosted_zones", {}, None),
    ("s3", "list_objects_v2", {"Bucket": "b", "Prefix": "a", "Delimiter": "/"}, None),
    ("s3", "put_object", {"Bucket": "b", "Key": "k", "Body": b"x"}, None),
    ("s3", "get_object", {"Bucket": "b", "Key": "k"}, Config(signature_version=UNSIGNED)),
    ("eventbridgev2", "list_event_buses", {}, None),
    ("s3", "head_object", {"Bucket": "b", "Key": "k"}, None),
]
for service, operation, arguments, config in CALLS:
    client = session.client(service, endpoint_url=sys.argv[1], config=config)
    try:
        getattr(client, operation)(**arguments)
    except ClientError as error:
        print(json.dumps([error.response["Error"]["Code"], error.response["Error"]["Message"]]))
