using Fullcircle.Native;

namespace Fullcircle
{
    public enum Axes : uint
    {
        Own = Api.FC_AXES_OWN,
        Unity = Api.FC_AXES_UNITY,
        Unreal = Api.FC_AXES_UNREAL,
    }

    public static unsafe class Conversions
    {
        public static FcBody ToEngine(this FcBody body, Axes axes)
        {
            Api.fc_body_to_engine((uint)axes, &body).Check();
            return body;
        }

        public static FcBody FromEngine(this FcBody body, Axes axes)
        {
            Api.fc_body_from_engine((uint)axes, &body).Check();
            return body;
        }

        /// <summary>For an offset, a velocity or an impulse, unless another <c>FC_VECTOR</c> sort is given.</summary>
        public static FcVec3 ToEngine(this FcVec3 vector, Axes axes, uint sort = Api.FC_VECTOR_LENGTH)
        {
            Api.fc_vector_to_engine((uint)axes, sort, &vector).Check();
            return vector;
        }

        public static FcVec3 FromEngine(this FcVec3 vector, Axes axes, uint sort = Api.FC_VECTOR_LENGTH)
        {
            Api.fc_vector_from_engine((uint)axes, sort, &vector).Check();
            return vector;
        }

        public static FcPoint ToEngine(this FcPoint point, Axes axes) => new FcBody { position = point }.ToEngine(axes).position;

        public static FcPoint FromEngine(this FcPoint point, Axes axes) => new FcBody { position = point }.FromEngine(axes).position;

        public static FcQuat ToEngine(this FcQuat turn, Axes axes) => new FcBody { rotation = turn }.ToEngine(axes).rotation;

        public static FcQuat FromEngine(this FcQuat turn, Axes axes) => new FcBody { rotation = turn }.FromEngine(axes).rotation;
    }
}
