"""Keeps the program's clock and random values, and gives them back.

A read belongs to a site (its kind and the code that made it) in a lane (a thread, task or job) of a process. Together
they name a stream, under which values count up.
"""
