"""For `export`: the policy as a job transform, which a schedd applies to the finished job ad."""
