types:
  resort: {names: [Val Sereine, Eagle Pass, Hochtal, Monte Bianco 2000, snowridge, Bear Hollow, Lac Bleu, Kaltbach], also: [ski area, ski resort]}
  glacier resort: {of: resort, also: [is on a glacier, has glacier skiing]}
  run: {names: [Widowmaker, Bunny Run, La Combe, Route 66, Long Tom, Corkscrew, Eagle Pass, Sunny Side], unnamed: 16, also: [piste, slope]}
  floodlit: {of: run, also: [lit at night, floodlit piste]}
  lift: {names: [Summit Express, Chair 7, Red Gondola, Marmot Lift, Skyway], unnamed: 6, also: [ski lift, uplift]}
  region: {names: [Tyrol, Savoy, Valais, Colorado], also: [province]}
  season report: {unnamed: 36, also: [winter record, yearly result]}
relations:
  in: {from: resort, to: region, also: [lies in, situated in]}
  part of: {from: [run, lift], to: resort, also: [belongs to, within]}
  serves: {from: lift, to: run, most: 4, also: [gives access to, reaches]}
  feeds into: {from: run, to: run, most: 2, also: [leads to, continues onto]}
  grade: {from: run, text: [green, blue, red, black], also: [difficulty, colour]}
  length: {from: [run, lift], number: [200, 7000], also: [metres long, distance]}
  altitude: {from: resort, number: [700, 3200], also: [elevation, height]}
  day pass price: {from: resort, number: [28, 140], also: [ticket cost, price]}
  opens at: {from: lift, number: [6, 11], also: [opening hour, first ride]}
  capacity: {from: lift, number: [400, 4000], also: [people per hour, throughput]}
  reported for: {from: season report, to: resort, also: [concerns, reporting resort]}
  year: {from: season report, year: [2016, 2024], also: [winter of, season]}
  snowfall: {from: season report, number: [80, 1100], also: [centimetres of snow, snow total]}
  number of visitors: {from: season report, number: [20000, 900000], also: [attendance, skier visits]}
