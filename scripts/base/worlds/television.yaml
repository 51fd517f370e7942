types:
  show: {names: [Night Ward, The Bakers, Cold Harbour, Unit 9, Small Mercies, quiz kings, Orbit, Paper Trail, Dust and Gold, 42 Elm Street], unnamed: 16, also: [series, programme]}
  animated show: {of: show, also: [cartoon, is animated]}
  channel: {names: [Channel 6, NTV, Orbit, Prism, kidzone, Coast TV], also: [network, broadcaster]}
  person: {names: [Dana Holt, Marco Bell, Aisha Grant, Leo Tanaka, Ruth Ellery, Omar Finch, Bea Santos], unnamed: 12, also: [individual, TV personality]}
  episode: {names: [Pilot Light, The Long Goodbye, Homecoming, Thin Ice, Last Orders, S2E5], unnamed: 34, also: [instalment, TV episode]}
relations:
  airs on: {from: show, to: channel, also: [broadcast by, shown on]}
  stars in: {from: person, to: show, most: 4, also: [acts in, cast member of]}
  creator: {from: show, to: person, also: [created by, devised by]}
  spin-off of: {from: show, to: show, optional: yes, also: [derived from, parent show]}
  part of: {from: episode, to: show, also: [episode of, belongs to]}
  directed by: {from: episode, to: person, also: [director]}
  genre: {from: show, text: [comedy, drama, crime, documentary, reality], also: [category, format]}
  number of seasons: {from: show, number: [1, 15], also: [season count, seasons run]}
  time slot: {from: show, number: [6, 23], also: [starts at, broadcast hour]}
  launched: {from: [show, channel], year: [1970, 2023], also: [first year, debut]}
  air date: {from: episode, date: [2021-01-01, 2021-12-31], also: [broadcast on, transmission date]}
  viewers: {from: episode, number: [80000, 9000000], also: [audience, viewing figures]}
  running time: {from: episode, number: [20, 95], also: [minutes, duration]}
  age: {from: person, number: [18, 85], also: [years old]}
