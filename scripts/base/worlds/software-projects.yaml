types:
  project: {names: [libfrob, Quasar, tinyhttp, DataForge, k9-cli, Marlin, pixelkit, Orbit UI, zstream2], unnamed: 14, also: [repository, software project]}
  archived project: {of: project, also: [is archived, archived]}
  developer: {names: [Ada Kimura, jsmith42, Noor Haddad, Felix Braun, Marlin, octo_cat, Rosa Lima], unnamed: 8, also: [programmer, user]}
  organisation: {names: [Acme Labs, OpenHive, Bitworks, Nimbus], also: [company, org]}
  issue: {names: [Crash on startup, Memory leak, Typo in docs, Slow login, BUG-512, Broken build], unnamed: 30, also: [ticket, bug report]}
  open issue: {of: issue, also: [unresolved issue, is open]}
  language: {names: [Python, Rust, Java, TypeScript, Haskell, Ruby], also: [programming language]}
relations:
  written in: {from: project, to: language, most: 2, also: [implemented in, code language]}
  depends on: {from: project, to: project, most: 3, also: [requires, dependency]}
  fork of: {from: project, to: project, optional: yes, also: [forked from, upstream]}
  contributes to: {from: developer, to: project, most: 4, also: [works on, commits to]}
  belongs to: {from: [project, developer], to: organisation, optional: yes, also: [part of, affiliation]}
  filed against: {from: issue, to: project, also: [affects, reported in]}
  assignee: {from: issue, to: developer, optional: yes, also: [assigned to, handled by]}
  number of stars: {from: project, number: [0, 50000], also: [stars, star count]}
  lines of code: {from: project, number: [300, 900000], also: [code size, LOC]}
  first released: {from: project, year: [1998, 2024], also: [initial release year, year of first release]}
  opened on: {from: issue, date: [2024-01-01, 2024-12-31], also: [creation date, date reported]}
  estimate: {from: issue, number: [1, 40], also: [estimated hours, effort]}
  priority: {from: issue, text: [critical, major, minor, trivial], also: [severity]}
  licence: {from: project, text: [MIT, GPL, Apache, BSD], also: [license, licensed under]}
