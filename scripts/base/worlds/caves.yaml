types:
  cave: {names: [Devil's Throat, Echo Cave, Gouffre Noir, P-23, blue grotto, Wolf Hole, Crystal Deep, Marlow, Swift Pot], unnamed: 15, also: [cavern, cave system]}
  flooded: {of: cave, also: [is underwater, flooded cave]}
  show cave: {of: cave, also: [is open to tourists, tourist cave]}
  caver: {names: [Anja Kos, Luc Perrin, Dai Evans, Marlow, Sara Nieto, Piet Haas], unnamed: 7, also: [speleologist, cave explorer]}
  qualified diver: {of: caver, also: [can dive, is a diver]}
  country: {names: [Slovenia, France, Mexico, Wales, Spain], also: [nation, state]}
  species: {names: [olm, horseshoe bat, blind shrimp, cave cricket, glowworm], also: [animal, creature]}
relations:
  in: {from: [cave, caver], to: country, also: [home country, belongs to]}
  discovered by: {from: cave, to: caver, optional: yes, also: [discoverer, found by]}
  has explored: {from: caver, to: cave, most: 5, also: [visited, went down]}
  inhabits: {from: species, to: cave, most: 7, also: [lives in, habitat]}
  drains into: {from: cave, to: cave, most: 2, also: [flows to, outflow]}
  rock: {from: cave, text: [limestone, gypsum, basalt, marble], also: [formed in, geology]}
  depth: {from: cave, number: [10, 2200], also: [vertical range, metres deep]}
  length: {from: cave, number: [0.2, 300.0], also: [kilometres of passage, surveyed length]}
  entrance altitude: {from: cave, number: [0, 2500], also: [elevation, height above sea level]}
  temperature: {from: cave, number: [1, 28], also: [air temperature, degrees]}
  number of entrances: {from: cave, number: [1, 14], also: [openings, entrance count]}
  year discovered: {from: cave, year: [1950, 2020], also: [found in, known since]}
  active from: {from: caver, year: [1950, 2000], also: [began caving, first season]}
  active until: {from: caver, year: [2001, 2025], optional: yes, also: [retired in, last season]}
