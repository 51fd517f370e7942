types:
  settlement: {names: [New Plymouth, Ares Base, Dome 7, Bradbury, red haven, Port Lowell, Gale, Outpost K2], unnamed: 6, also: [colony, base]}
  underground settlement: {of: settlement, also: [is underground, buried colony]}
  has a greenhouse: {of: settlement, also: [grows its own food, greenhouse colony]}
  crater: {names: [Gale, Jezero, Gusev, Korolev, Huygens, Victoria Crater, Lyot], unnamed: 3, also: [impact crater, impact basin]}
  ice-filled crater: {of: crater, also: [contains ice, icy crater]}
  canyon: {names: [Melas Chasma, Ius Chasma, Coprates, Candor, Echo Canyon, Hebes], also: [chasm, gorge]}
  region: {names: [Tharsis, Elysium, Arcadia, Hellas, Utopia], also: [province, territory]}
  colonist: {names: [Ines Duarte, Kenji Mori, Abel Tesfaye, Ruth Calder, Yara Nassar, Piet Smit], unnamed: 12, also: [settler, resident]}
relations:
  lies in: {from: [settlement, crater, canyon], to: region, also: [located in, is in]}
  built in: {from: settlement, to: crater, optional: yes, also: [sits inside, host crater]}
  overlooks: {from: settlement, to: canyon, most: 2, also: [has a view of, looks out on]}
  supplies: {from: settlement, to: settlement, most: 3, also: [sends provisions to, supplier of]}
  branches off: {from: canyon, to: canyon, optional: yes, also: [side arm of, offshoot of]}
  lives at: {from: colonist, to: settlement, also: [home, resides in]}
  job: {from: colonist, text: [engineer, medic, geologist, pilot], also: [occupation, works as]}
  population: {from: settlement, number: [12, 9000], also: [number of inhabitants, headcount]}
  founded: {from: settlement, year: [2040, 2095], also: [established, inhabited since]}
  abandoned: {from: settlement, year: [2096, 2120], optional: yes, also: [inhabited until, year evacuated]}
  diameter: {from: crater, number: [1, 470], also: [width, kilometres across]}
  depth: {from: [crater, canyon], number: [70, 9000], also: [metres deep, drop]}
  length: {from: canyon, number: [40, 1000], also: [extent, kilometres long]}
  age: {from: colonist, number: [19, 80], also: [years old]}
