# Built by packaging/build, which stages the files and defines shim_tree and shim_version.
%global __os_install_post %{nil}
%global _binary_payload w9.gzdio
%global library /usr/share/condor-submit-shim

Name:           condor-submit-shim
Version:        %{shim_version}
Release:        1
Summary:        Site policy for every HTCondor job
License:        Unspecified
BuildArch:      noarch
AutoReqProv:    no
Requires:       python3 >= 3.9
Requires:       python3-pyyaml
# Not HTCondor itself: the triggers follow it as it comes and goes.
Requires:       (python3-condor if condor)
Provides:       bundled(python3dist(structlog))
Provides:       bundled(python3dist(typing-extensions))

%description
Takes the place of condor_submit, gives each job its accounting group, its
origin and the right executable for each platform, and then runs the real
condor_submit. Triggers keep it in place when HTCondor is upgraded.

%install
mkdir -p %{buildroot}
cp -a %{shim_tree}/. %{buildroot}

%files
%dir /etc/condor-submit-shim
%config(noreplace) /etc/condor-submit-shim/site-config.yaml
%config(noreplace) /etc/logrotate.d/condor-submit-shim
%dir /var/lib/condor-submit-shim
%dir %attr(1777, root, root) /var/log/condor-submit-shim
/usr/bin/condor-submit-shim
/usr/lib/systemd/system/condor-submit-shim-refresh.*
/usr/lib/systemd/system/timers.target.wants/condor-submit-shim-refresh.timer
%{library}
/usr/share/bash-completion/completions/condor-submit-shim
%doc /usr/share/doc/condor-submit-shim
%doc /usr/share/man/man1/condor-submit-shim.1.gz
%doc /usr/share/man/man5/condor-submit-shim-policy.5.gz

# Owning /usr/bin/condor_submit would block HTCondor's upgrades, so it is wrapped again after each.
# This also runs when this package is installed or upgraded.
%triggerin -- condor, python3-condor
%{library}/wrap

# It runs before HTCondor's own scripts, which keeps the time without a launcher short.
%filetriggerin -P 1000000 -- /usr/bin/condor_submit
cat >/dev/null
%{library}/wrap

# Upgrades come here too; only a count of 0 means that one of the two packages is leaving.
%triggerun -- condor
if [ "$1" -eq 0 ] || [ "$2" -eq 0 ]; then
    %{library}/unwrap
fi

%preun
if [ "$1" -eq 0 ]; then
    [ ! -d /run/systemd/system ] || systemctl stop condor-submit-shim-refresh.timer condor-submit-shim-refresh.service || true
    %{library}/unwrap
fi

%postun
if [ "$1" -eq 0 ]; then
    rm -rf %{library} /var/lib/condor-submit-shim
fi
