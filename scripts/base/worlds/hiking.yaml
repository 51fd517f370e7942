types:
  park: {names: [Glenmoor, Three Lakes, Red Canyon, Silverpine, Eagle Rock], also: [nature reserve, national park]}
  trail: {names: [Ridge Walk, Miners Path, route 12, Fern Loop, Goat Track, Skyline Way, GR57, Otter Creek], unnamed: 16, also: [hike, path]}
  circular trail: {of: trail, also: [loop trail, is circular]}
  hut: {names: [Larch Lodge, Col Refuge, hut 9, Windy Gap, Bothy Beg, Edelweiss], unnamed: 5, also: [cabin, shelter]}
  summit: {names: [Mount Arlen, Eagle Rock, Black Tooth, Piz Nera, Old Man, Grey Dome], unnamed: 6, also: [peak, mountain]}
  hiker: {names: [Nora Quist, Ben Adler, Yuki Mori, Carla Pinto, Dev Rao], unnamed: 4, also: [walker, rambler]}
  stay: {unnamed: 40, also: [booking, overnight visit]}
relations:
  in: {from: [trail, hut, summit], to: park, also: [located in, lies within]}
  climbs: {from: trail, to: summit, most: 2, also: [leads up, reaches summit]}
  passes: {from: trail, to: hut, most: 3, also: [goes by, hut on route]}
  branches off: {from: trail, to: trail, optional: yes, also: [spur of, forks from]}
  length: {from: trail, number: [1.5, 60.0], also: [distance, kilometres]}
  difficulty: {from: trail, text: [easy, moderate, hard], also: [grade, level]}
  elevation: {from: [summit, hut], number: [600, 4200], also: [altitude, height above sea level]}
  number of beds: {from: hut, number: [4, 90], also: [sleeping places, capacity]}
  established: {from: [park, hut], year: [1890, 2015], also: [opening year, founded in]}
  guest: {from: stay, to: hiker, also: [booked by, visitor]}
  lodging: {from: stay, to: hut, also: [at hut, place stayed]}
  nights: {from: stay, number: [1, 7], also: [number of nights, duration]}
  arrival: {from: stay, date: [2023-01-01, 2023-12-31], also: [check-in date, arrived on]}
