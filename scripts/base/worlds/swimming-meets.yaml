types:
  swimmer: {names: [Lena Voss, Kai Moana, Ruth Adeyemi, Piet Smit, Yuna Park, Marco Belli, Ida Holm], unnamed: 15, also: [athlete, competitor]}
  para swimmer: {of: swimmer, also: [has a disability, para athlete]}
  club: {names: [Otters, Harbour Swim Club, SV 04, blue marlins, Neptune], also: [team, squad]}
  meet: {names: [Spring Gala, Nationals 23, Winter Meet, Coast Cup, City Open], unnamed: 4, also: [competition, championship]}
  pool: {names: [Central Baths, Lido 2, Aqua Dome, Neptune], unnamed: 3, also: [swimming pool, aquatic centre]}
  heated pool: {of: pool, also: [is heated, warm-water pool]}
  city: {names: [Hull, Ghent, Porto, Turku], also: [town]}
  result: {unnamed: 60, also: [swim, race entry]}
relations:
  swims for: {from: swimmer, to: club, also: [member of, represents]}
  mentors: {from: swimmer, to: swimmer, most: 2, also: [mentor of, guides]}
  based in: {from: [club, pool], to: city, also: [in, location]}
  hosted at: {from: meet, to: pool, also: [venue, held at]}
  first day: {from: meet, date: [2023-01-01, 2023-06-30], also: [starts on, start date]}
  last day: {from: meet, date: [2023-07-01, 2023-12-31], also: [ends on, end date]}
  age: {from: swimmer, number: [11, 38], also: [years old]}
  height: {from: swimmer, number: [140, 205], also: [centimetres tall, stature]}
  number of lanes: {from: pool, number: [4, 10], also: [lanes, lane count]}
  swum by: {from: result, to: swimmer, also: [entrant, achieved by]}
  recorded at: {from: result, to: meet, also: [event, set at]}
  stroke: {from: result, text: [freestyle, butterfly, backstroke, breaststroke], also: [style, discipline]}
  time: {from: result, number: [22.0, 140.0], also: [seconds, finishing time]}
  place: {from: result, number: [1, 8], also: [finishing position, rank]}
