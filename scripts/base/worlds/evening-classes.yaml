types:
  course: {names: [Pottery Basics, Spanish 2, Life Drawing, Salsa, intro to coding, Bread Making, Yoga 101, Creative Writing, Woodturning], unnamed: 25, also: [class, evening class]}
  accredited course: {of: course, also: [is accredited, certified class]}
  tutor: {names: [Helen Marsh, Omar Aziz, Lucia Vidal, Greg Poole, Mina Cho], unnamed: 7, also: [teacher, instructor]}
  student: {names: [Ben Tully, Carla Reis, Dev Patel, Fiona Gray, Sam Oduya, Iris Wolf], unnamed: 35, also: [learner, pupil]}
  venue: {names: [Town Hall, Room 12, Old Library, The Annexe, Mill Studio], also: [location, teaching site]}
relations:
  teaches: {from: tutor, to: course, most: 5, also: [gives, tutor of]}
  enrolled in: {from: student, to: course, most: 4, also: [attends, registered for]}
  held at: {from: course, to: venue, also: [takes place in, meeting place]}
  requires: {from: course, to: course, optional: yes, also: [has prerequisite, builds on]}
  fee: {from: course, number: [20, 400], also: [price, cost]}
  number of sessions: {from: course, number: [1, 24], also: [session count, lessons]}
  start time: {from: course, number: [16, 21], also: [begins at, starting hour]}
  first meeting: {from: course, date: [2025-01-06, 2025-11-30], also: [start date, begins on]}
  weekday: {from: course, text: [Monday, Tuesday, Wednesday, Thursday, Friday], also: [day of week, meets on]}
  level: {from: course, text: [beginner, intermediate, advanced], also: [difficulty]}
  capacity: {from: venue, number: [8, 120], also: [number of seats, maximum occupancy]}
  joined: {from: [tutor, student], year: [2005, 2025], also: [member since, year of joining]}
  age: {from: student, number: [17, 82]}
