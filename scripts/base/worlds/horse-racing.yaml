types:
  horse: {names: [Copper Kettle, Night Porter, Salt Marsh, Lucky 7, Iron Horse, moonpenny, Dalby, Velvet Rope, Tin Soldier, Quiet Storm], unnamed: 16, also: [racehorse, thoroughbred]}
  retired horse: {of: horse, also: [is retired, retired]}
  person: {names: [Niall Costigan, Ada Frayne, Luis Ortega, Meg Tolley, Kenji Mori, Ruth Abara], unnamed: 6, also: [individual, racing person]}
  race: {names: [Harvest Cup, Spring Mile, Coronet Stakes, Sprint 1000, Fenland Chase, Mayors Plate], unnamed: 5, also: [horse race, contest]}
  jump race: {of: race, also: [has fences, steeplechase]}
  racecourse: {names: [Dalby, Oakmere, Ferry Park, Highdown, Kelsall], also: [track, racetrack]}
  country: {names: [Ireland, France, Japan, England], also: [nation]}
  run: {unnamed: 50, also: [race result, outing]}
relations:
  sired: {from: horse, to: horse, most: 2, also: [father of, is sire of]}
  trained by: {from: horse, to: person, optional: yes, also: [trainer, in training with]}
  owns: {from: person, to: horse, most: 4, also: [owner of, has a share in]}
  from: {from: [horse, person, racecourse], to: country, also: [home country, belongs to country]}
  held at: {from: race, to: racecourse, also: [venue, staged at]}
  runner: {from: run, to: horse, also: [horse entered, competitor]}
  jockey: {from: run, to: person, also: [ridden by, rider]}
  in race: {from: run, to: race, also: [event, recorded in]}
  finishing position: {from: run, number: [1, 12], also: [place, finished]}
  weight carried: {from: run, number: [50, 72], also: [burden in kg, impost]}
  foaled: {from: horse, date: [2012-01-01, 2022-06-30], also: [date of birth, born on]}
  height: {from: horse, number: [150, 178], also: [height in cm, stature]}
  distance: {from: race, number: [1000, 6000], also: [length, metres]}
  purse: {from: race, number: [5000, 400000], also: [prize money, prize fund]}
  coat: {from: horse, text: [bay, chestnut, grey, black], also: [colour, coat colour]}
