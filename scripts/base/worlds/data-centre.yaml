types:
  server: {names: [atlas, db-01, web-07, Hermes, node42, cache-3, Zeus, build-9, Phoenix], unnamed: 35, also: [machine, host]}
  decommissioned server: {of: server, also: [is decommissioned, retired machine]}
  rack: {names: [R12, R7, A04, B19, cage 2], unnamed: 5, also: [cabinet, enclosure]}
  site: {names: [Dublin, Frankfurt, Phoenix, Singapore], also: [data centre, facility]}
  service: {names: [billing, auth, search api, Mailer, checkout, Metrics], unnamed: 28, also: [application, app]}
  critical service: {of: service, also: [is critical, mission-critical application]}
  engineer: {names: [Lena Fox, Raj Iyer, Tomek Bak, Uma Diaz], unnamed: 6, also: [technician, admin]}
relations:
  mounted in: {from: server, to: rack, also: [installed in, housed in]}
  located at: {from: [rack, engineer], to: site, also: [based at, location]}
  runs on: {from: service, to: server, most: 4, also: [hosted on, deployed to]}
  depends on: {from: service, to: service, most: 3, also: [relies on, dependency]}
  maintained by: {from: [server, service], to: engineer, optional: yes, also: [maintainer, looked after by]}
  memory: {from: server, number: [8, 1024], also: [RAM, memory in GB]}
  number of cores: {from: server, number: [2, 128], also: [CPU cores, core count]}
  power draw: {from: server, number: [90, 1500], also: [wattage, power consumption]}
  operating system: {from: server, text: [Debian, Ubuntu, Windows, FreeBSD], also: [OS, platform]}
  last patched: {from: server, date: [2025-01-01, 2025-12-31], also: [patch date, updated on]}
  purchased: {from: server, year: [2014, 2025], also: [purchase year, bought in]}
  backup hour: {from: server, number: [0, 23], also: [backed up at, backup time]}
  temperature: {from: rack, number: [17.0, 38.0], also: [degrees celsius, inlet temperature]}
