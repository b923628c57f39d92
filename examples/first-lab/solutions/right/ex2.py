count = total = 0
while True:
    print("Type the rain of a day, or 0 to stop.")
    rain = float(input())
    if rain == 0:
        break
    count += 1
    total += rain
print("Days:", count)
print("Mean:", round(total / count, 1))
input("Press Enter to exit")
