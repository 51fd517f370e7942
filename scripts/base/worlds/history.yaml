types:
  ruler: {names: [Aldric II, Queen Maren, Osric the Bold, Tamsin I, Kadir Khan, Leopold IV, Irena, Bohdan], unnamed: 25, also: [monarch, sovereign]}
  deposed ruler: {of: ruler, also: [was deposed, overthrown monarch]}
  empire: {names: [Varnia, Kesh, Ostmark, Lydor, Samarand, Teshan], unnamed: 4, also: [realm, state]}
  battle: {names: [Red Ford, Karsk, Two Rivers, Mount Ilen, Salt Bay, Harrow Field, Belmar], unnamed: 25, also: [military engagement, clash]}
  naval battle: {of: battle, also: [sea battle, fought at sea]}
  city: {names: [Karsk, Arvum, Port Selen, Dravna, Ishkal], unnamed: 5, also: [town, settlement]}
relations:
  ruled: {from: ruler, to: empire, most: 2, also: [reigned over, monarch of]}
  succeeded by: {from: ruler, to: ruler, optional: yes, also: [successor, followed by]}
  child of: {from: ruler, to: ruler, most: 2, also: [parent, offspring of]}
  fought in: {from: [ruler, empire], to: battle, most: 5, also: [took part in, participant in]}
  won by: {from: battle, to: empire, optional: yes, also: [victor, winner]}
  capital: {from: empire, to: city, also: [seat of government, capital city]}
  birthplace: {from: ruler, to: city, also: [born in, native of]}
  crowned: {from: ruler, year: [1100, 1800], also: [coronation year, accession]}
  length of reign: {from: ruler, number: [1, 60], also: [years on the throne, reign duration]}
  date: {from: battle, date: [1200-01-01, 1799-12-31], also: [fought on, took place on]}
  number of deaths: {from: battle, number: [50, 60000], also: [death toll, people killed]}
  area: {from: empire, number: [20000, 4000000], also: [territory, extent in square km]}
  founded: {from: [empire, city], year: [1000, 1500], also: [founding year, established]}
