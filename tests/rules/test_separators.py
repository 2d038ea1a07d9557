import pytest

CUTTING = {
    "set": 'set: {transfer_input_files: "a,{job.+Name}.conf"}',
    "append": 'append: {transfer_input_files: ["{job.+Name}.conf"]}',
    "rewrite": 'rewrite: {transfer_input_files: {from: "^other", to: "{job.+Name}.conf"}}',
}


def _job(name):
    return f'executable = a\ntransfer_input_files = other\n+Name = "{name}"\nqueue\n'


@pytest.mark.parametrize("action", CUTTING.values(), ids=CUTTING)
def test_a_users_comma_does_not_cut_an_item_in_two(site, action):
    site.install(f"rules:\n  - {{name: r, {action}}}").script("c.conf")
    assert site.submit(_job("c")).ad.value("TransferInput").split(",")[-1] == "c.conf"
    assert site.submit(_job("b,c")).ad == site.submit(_job("b,c"), bare=True).ad
    assert "{job.+Name} part of one item of transfer_input_files" in site.undecided[0][1]


def test_a_placeholder_between_commas_may_give_several_items(site):
    site.install(
        'rules:\n  - {name: r, set: {transfer_input_files: "{job.transfer_input_files}, {job.+Name}"}}'
    )
    assert site.submit(_job("a,b")).ad.value("TransferInput") == "other,a,b"
