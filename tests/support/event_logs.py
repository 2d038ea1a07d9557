"""Events of a Globus job, as old submit hosts logged them."""

SUBMITTED = "000 (4200.007.000) 09/27 09:39:30 Job submitted from host: <192.0.2.1:32779>\n...\n"
CONTACT = "https://ce.example.org:40001/31337/1190903977/"
RESOURCE = "gt2 ce.example.org/jobmanager-condor"
GRID = f"""027 (4200.007.000) 09/27 09:39:46 Job submitted to grid resource
    GridResource: {RESOURCE}
    GridJobId: {RESOURCE} {CONTACT}
...
"""
