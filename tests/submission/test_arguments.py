from condor_submit_shim.submission.arguments import OPTIONS, parse_arguments

from support.generators import Generator


def test_the_argument_parser_finds_the_file_that_the_real_binary_reads(each_site, seeds):
    names = ("one.sub", "two.sub", "k=v")
    for name in names:
        each_site.write(name, f'executable = a\n+Read = "{name}"\n')
    each_site.write("three.sub", 'executable = a\n+Read = "three.sub"\nqueue\n')
    offline = [
        row for row in OPTIONS if row[0] not in ("address", "remote", "name", "pool", "interactive", "spool")
    ]
    offline = [
        row for row in offline if row[0] not in ("capabilities", "dry-run", "dump", "no-shim", "shim-debug")
    ]
    for seed in range(4 * seeds.start, 4 * seeds.stop):
        generator = Generator(seed)
        words = [generator.pick(*names, "three.sub")]
        for name, shortest, takes in generator.choices(offline, k=generator.randint(0, 3)):
            fewest = 2 if name == "iterate" else max(shortest - 1, 1)  # -i would look for a job to log in to
            option = generator.pick("-", "--") + name[: generator.randint(fewest, len(name))]
            value = generator.pick(*names, "three.sub", "2", "queue 2", "x = 1")
            words.insert(0, value) if generator.random() < 0.2 else words.extend(
                [option, value][: 1 + bool(takes)]
            )
        arguments = parse_arguments(words)
        real = each_site.dry_run(*words, bare=True)
        assert arguments.words == words
        if arguments.ambiguous:  # an option is cut too short, or is of another version
            assert real.status or real.out.startswith("Usage:"), words
        elif real.status == 0 and real.ads:
            assert arguments.submits and arguments.file == real.ads[0].value("Read"), words
        else:
            assert not real.ads and (real.status or "help" in arguments.options or arguments.file is None), (
                words
            )
