types:
  hive: {names: [Hive 7, Old Faithful, Buzzby, north box, Goldie, B12, Primrose, Willow], unnamed: 16, also: [colony, beehive]}
  has swarmed: {of: hive, also: [swarmed hive, swarmed]}
  insulated hive: {of: hive, also: [is insulated, wrapped for winter]}
  apiary: {names: [Mill Meadow, Rooftop 5, Church Apiary, Long Acre, Willow], also: [bee yard, site]}
  beekeeper: {names: [Greta Moll, Owen Pryce, Sana Malik, Hugo Lenz, Bea Turner], unnamed: 3, also: [apiarist, keeper]}
  plant: {names: [clover, heather, lavender, lime, rapeseed, borage], also: [flower, forage plant]}
  harvest: {unnamed: 50, also: [honey crop, extraction]}
relations:
  stands in: {from: hive, to: apiary, also: [placed at, location]}
  owner: {from: [hive, apiary], to: beekeeper, also: [belongs to, owned by]}
  split from: {from: hive, to: hive, optional: yes, also: [parent colony, offshoot of]}
  forages on: {from: hive, to: plant, most: 3, also: [visits, collects nectar from]}
  breed: {from: hive, text: [Buckfast, Carniolan, Italian, Caucasian], also: [bee race, strain]}
  number of frames: {from: hive, number: [6, 40], also: [frame count, frames]}
  weight: {from: hive, number: [15, 110], also: [mass, scale reading]}
  population: {from: hive, number: [5000, 70000], also: [number of bees, colony size]}
  established: {from: [hive, apiary], date: [2010-01-01, 2021-12-31], also: [set up on, start date]}
  altitude: {from: apiary, number: [5, 1400], also: [elevation, metres above sea level]}
  taken from: {from: harvest, to: hive, also: [source, produced by]}
  gathered by: {from: harvest, to: beekeeper, also: [harvester, extracted by]}
  season: {from: harvest, year: [2019, 2024], also: [year, crop year]}
  yield: {from: harvest, number: [2, 60], also: [kilos of honey, amount]}
