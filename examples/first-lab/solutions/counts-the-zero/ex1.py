height = int(input("Height: "))
while not 1 <= height <= 8:
    print("From 1 to 8, please.")
    height = int(input("Height: "))
for step in range(1, height + 1):
    print("*" * step)
