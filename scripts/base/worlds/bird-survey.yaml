types:
  bird: {names: [curlew, barn owl, goldcrest, little egret, kingfisher, sand martin, peregrine, redshank, Robin, marsh harrier], unnamed: 4, also: [species, bird species]}
  migratory: {of: bird, also: [migrant, is migratory]}
  red-listed bird: {of: bird, also: [is on the red list, threatened species]}
  site: {names: [Otter Fen, Blackmoor, Plot 9b, Gull Point, hazel copse, Tarn Head, Saltings Site], also: [survey site, location]}
  nature reserve: {of: site, also: [is protected, protected site]}
  observer: {names: [Meg Tanner, Idris Cole, Pavel Novak, Robin, Anya Desai, Hugh Pryce], unnamed: 3, also: [volunteer, surveyor]}
  habitat: {names: [wetland, woodland, heath, estuary, farmland], also: [habitat type, environment]}
  sighting: {unnamed: 50, also: [observation, field record]}
relations:
  associated habitat: {from: [bird, site], to: habitat, most: 2, also: [terrain, typical habitat]}
  preys on: {from: bird, to: bird, most: 2, also: [hunts, prey]}
  warden: {from: site, to: observer, optional: yes, also: [looked after by, site keeper]}
  bird seen: {from: sighting, to: bird, also: [subject, species recorded]}
  seen at: {from: sighting, to: site, also: [place, recorded at]}
  logged by: {from: sighting, to: observer, also: [recorder, reported by]}
  date: {from: sighting, date: [2021-01-01, 2024-12-31], also: [seen on, day]}
  hour: {from: sighting, number: [4, 22], also: [time of day, time seen]}
  number of individuals: {from: sighting, number: [1, 300], also: [flock size, head count]}
  wingspan: {from: bird, number: [13, 140], also: [wing spread, span in cm]}
  weight: {from: bird, number: [5, 1400], also: [mass, grams]}
  clutch size: {from: bird, number: [1, 12], also: [number of eggs, eggs laid]}
  area: {from: site, number: [3, 900], also: [hectares, size]}
  started: {from: observer, year: [1990, 2022], also: [volunteering since, first year]}
