types:
  patient: {names: [Alma Ruiz, Ben Carter, Chloe Nguyen, Dmitri Volkov, Edith Shaw, Farid Aziz, Grace Obi, Hugo Lang], unnamed: 10, also: [sick person, client]}
  doctor: {names: [Dr Patel, Dr Lindqvist, Dr Moreau, Dr Osei, Dr Tanaka, Dr Fleming], unnamed: 4, also: [physician, medic]}
  surgeon: {of: doctor, also: [operating doctor]}
  ward: {names: [Nightingale, Ward 7B, Maple, east wing, Seacole, ICU], also: [unit, hospital ward]}
  drug: {names: [aspirin, insulin, warfarin, penicillin, morphine, ibuprofen, metformin], also: [medication, medicine]}
  stay: {unnamed: 40, also: [admission, hospitalisation]}
relations:
  has stay: {from: patient, to: stay, most: 3, also: [hospital stays, admission record]}
  in ward: {from: [stay, doctor], to: ward, also: [assigned to, ward]}
  admitted on: {from: stay, date: [2022-01-01, 2022-12-31], also: [admission date, start date]}
  number of nights: {from: stay, number: [1, 30], also: [length of stay, nights]}
  cost: {from: [stay, drug], number: [3, 9000], also: [price, charge]}
  treats: {from: doctor, to: patient, most: 4, also: [looks after, physician of]}
  reports to: {from: doctor, to: doctor, optional: yes, also: [supervisor, supervised by]}
  takes: {from: patient, to: drug, most: 3, also: [is prescribed, current medication]}
  allergic to: {from: patient, to: drug, optional: yes, also: [allergy, reacts badly to]}
  age: {from: [patient, doctor], number: [18, 95], also: [years old]}
  weight: {from: patient, number: [42.0, 130.0], also: [body weight, weight in kg]}
  number of beds: {from: ward, number: [4, 60], also: [bed capacity, beds]}
  shift starts: {from: doctor, number: [0, 23], also: [start hour, on duty from]}
  specialty: {from: doctor, text: [cardiology, neurology, oncology, dermatology], also: [field, specialises in]}
